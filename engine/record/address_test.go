package record

import "testing"

func TestAddress(t *testing.T) {
	for want, values := range map[string][]string{
		"192.0.2.1":        {"192.0.2.1", "192.0.2.1:80", " 192.0.2.1 , 10.0.0.1", "/192.0.2.1:80", "example.com/192.0.2.1", "192.0.2.1/32"},
		"2001:db8::1":      {"2001:db8::1", "[2001:db8::1]", "[2001:db8::1]:80, 10.0.0.1"},
		"::ffff:192.0.2.1": {"::ffff:192.0.2.1", "::ffff:192.0.2.1:80"},
	} {
		for _, value := range values {
			if got := string(Address([]byte(value))); got != want || !LooksLikeAddress([]byte(value)) {
				t.Errorf("Address(%q) = %q, want %q", value, got, want)
			}
		}
	}
}
