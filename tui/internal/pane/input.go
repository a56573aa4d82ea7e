package pane

import (
	"github.com/charmbracelet/bubbles/cursor"
	"github.com/charmbracelet/bubbles/textinput"
	tea "github.com/charmbracelet/bubbletea"

	"github.com/shardlog/shardlog/tui/internal/draw"
)

// Input is a one-line text field, with the editing keys of a shell.
type Input struct {
	field    textinput.Model
	proposed bool
}

// NewInput returns a field that holds text, and shows the placeholder while it is empty.
func NewInput(text, placeholder string) Input {
	field := textinput.New()
	field.Placeholder = placeholder
	field.Cursor.SetMode(cursor.CursorStatic) // an idle screen writes nothing
	field.KeyMap.Paste.Unbind()               // the terminal pastes; over ssh the clipboard is not here
	field.Focus()
	field.SetValue(text)
	return Input{field: field}
}

// Propose returns a field whose text is replaced by typing, and kept by any other key.
func Propose(text, placeholder string) Input {
	in := NewInput(text, placeholder)
	in.proposed = text != ""
	return in
}

// Type applies a key, and reports whether the text changed.
func (in *Input) Type(key tea.KeyMsg) bool {
	before := in.Text()
	if in.proposed && key.Type == tea.KeyRunes && !key.Alt {
		in.field.Reset()
	}
	in.proposed = false
	in.field, _ = in.field.Update(key)
	return in.Text() != before
}

// Text returns what was typed.
func (in *Input) Text() string { return in.field.Value() }

// Split returns the text before the caret, and the rest.
func (in *Input) Split() (before, after string) {
	text := []rune(in.Text())
	return string(text[:in.field.Position()]), string(text[in.field.Position():])
}

// Set replaces the text, and puts the caret between its two parts.
func (in *Input) Set(before, after string) {
	in.field.SetValue(before + after)
	in.field.SetCursor(len([]rune(before)))
}

// View draws the field, scrolled so that the caret shows.
func (in *Input) View(width int, focused bool) draw.Line {
	before, after := in.Split()
	style := draw.Strong
	if in.Text() == "" {
		after, style = in.field.Placeholder, draw.Muted
	}
	if !focused {
		return draw.Text(style, before+after).Fit(width)
	}
	if in.proposed {
		style = draw.Style{Reverse: true}
	}
	rest := []rune(after + " ")
	line := draw.Text(style, before).Add(draw.Style{Reverse: true}, string(rest[:1]))
	hidden := max(line.Width()-width, 0)
	return line.Add(style, string(rest[1:])).Skip(hidden).Head(width)
}
