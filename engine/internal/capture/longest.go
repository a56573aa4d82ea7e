package capture

import "slices"

// Longest returns the longest of the fixed texts, which all that [Pattern.Find] finds must hold.
func (p *Pattern) Longest() string {
	return string(slices.MaxFunc(p.texts, func(a, b []byte) int { return len(a) - len(b) }))
}
