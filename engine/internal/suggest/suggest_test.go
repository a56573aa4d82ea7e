package suggest

import "testing"

func TestNearest(t *testing.T) {
	fields := []string{"level", "service", "userId", "http.status", "http.path", "durationMs", "größe"}
	for name, want := range map[string]string{
		"lveel": "level", "sevrice": "service", "services": "service", "userid": "userId", "user_id": "userId",
		"status": "http.status", "stauts": "http.status", "htpt.paht": "http.path", "dur": "durationMs",
		"grösse": "größe", "colour": "", "x": "",
	} {
		if got := Nearest(name, fields); got != want {
			t.Errorf("Nearest(%q) = %q, want %q", name, got, want)
		}
	}
}
