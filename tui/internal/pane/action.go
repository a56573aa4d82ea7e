package pane

import (
	"slices"

	"github.com/charmbracelet/bubbles/key"

	"github.com/shardlog/shardlog/tui/internal/draw"
)

// The mouse wheel, as keys.
const (
	WheelUp   = "wheelup"
	WheelDown = "wheeldown"
)

// Action is something that a key does. The keyboard, the hints in the status
// line, the help and the palette are all made from the same actions.
type Action struct {
	key.Binding
	Do     func()
	Hint   string // a word for the status line; "" keeps the action out of it
	Motion bool   // only moves a cursor, so the palette leaves it out
}

// Act returns an action. With no keys it is in the palette alone; with no description, in no list.
func Act(description string, do func(), keys ...string) Action {
	label := ""
	if len(keys) > 0 {
		label = KeyName(keys[0])
	}
	return Action{Binding: key.NewBinding(key.WithKeys(keys...), key.WithHelp(label, description)), Do: do}
}

// Hinted puts the action in the status line.
func (a Action) Hinted(hint string) Action {
	a.Hint = hint
	return a
}

// When makes an action do nothing and appear nowhere, unless it is available.
func (a Action) When(available bool) Action {
	if !available {
		return Action{}
	}
	return a
}

// KeyName returns a key as the screen spells it.
func KeyName(name string) string {
	switch name {
	case " ":
		return "space"
	case "up":
		return "↑"
	case "down":
		return "↓"
	case "left":
		return "←"
	case "right":
		return "→"
	}
	if len(name) == len("ctrl+x") && name[:len("ctrl+")] == "ctrl+" {
		return "^" + name[len("ctrl+"):]
	}
	return name
}

// Dispatch runs the first action that is bound to a key, and reports whether there was one.
func Dispatch(actions []Action, name string) bool {
	for _, action := range actions {
		if slices.Contains(action.Keys(), name) {
			action.Do()
			return true
		}
	}
	return false
}

// Hints draws as many of the actions' hints as fit. A hint can be clicked.
func Hints(actions []Action, width int) draw.Line {
	var line draw.Line
	for _, action := range actions {
		if action.Hint == "" {
			continue
		}
		hint := draw.Text(draw.Title, " "+action.Help().Key).Add(draw.Muted, " "+action.Hint+" ")
		if line.Width()+hint.Width() <= width {
			line = line.Join(hint.OnClick(action.Do))
		}
	}
	return line
}
