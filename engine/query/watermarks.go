package query

import (
	"fmt"
	"net/url"
	"strings"
)

// severalMark starts the watermark of several stores, which has each one's by its origin.
const severalMark = "?"

// JoinWatermarks returns the watermark of several stores.
func JoinWatermarks(byOrigin map[string]Watermark) Watermark {
	values := url.Values{}
	for origin, own := range byOrigin {
		values.Set(origin, string(own))
	}
	return Watermark(severalMark + values.Encode())
}

// ByOrigin undoes [JoinWatermarks]. The empty watermark has none.
func (w Watermark) ByOrigin() (map[string]Watermark, error) {
	encoded, several := strings.CutPrefix(string(w), severalMark)
	values, err := url.ParseQuery(encoded)
	if err != nil || !several && w != "" {
		return nil, fmt.Errorf("the watermark %.60q is one store's, and several are read", w)
	}
	byOrigin := map[string]Watermark{}
	for origin := range values {
		byOrigin[origin] = Watermark(values.Get(origin))
	}
	return byOrigin, nil
}
