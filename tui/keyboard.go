package tui

import (
	"slices"

	tea "github.com/charmbracelet/bubbletea"
)

// keyboard undoes what a slow link or a burst does to keys in Bubble Tea. Those that
// arrive together come as one message; Esc with a key behind it, as that key with Alt;
// and a mouse report that is cut between two reads, as Alt-[ and a run of text.
type keyboard struct{ inSequence bool }

// separate returns the keys that were really pressed.
func (k *keyboard) separate(msg tea.KeyMsg) []tea.KeyMsg {
	wordEditing := []string{"alt+b", "alt+f", "alt+d", "alt+backspace", "alt+left", "alt+right"}
	inSequence := k.inSequence
	if k.inSequence = msg.String() == "alt+["; k.inSequence {
		return nil
	}
	if msg.Paste || slices.Contains(wordEditing, msg.String()) {
		return []tea.KeyMsg{msg}
	}
	var keys []tea.KeyMsg
	if msg.Alt {
		keys, msg.Alt, inSequence = append(keys, tea.KeyMsg{Type: tea.KeyEsc}), false, false
	}
	if msg.Type != tea.KeyRunes {
		return append(keys, msg)
	}
	for _, r := range msg.Runes {
		if inSequence {
			inSequence = r < '@' // parameters come before the letter that ends it
			continue
		}
		keys = append(keys, tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune{r}})
	}
	k.inSequence = inSequence
	return keys
}
