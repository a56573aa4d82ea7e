package query

import (
	"fmt"
	"net/url"
	"strconv"
	"strings"
)

// Watermark stands for all that a source had stored at some moment. Only that source can read it.
type Watermark string

// WatermarkAt returns the watermark of a single store: its last id, and the name of its sequence of ids if it has one.
func WatermarkAt(lastID uint64, numbering string) Watermark {
	return Watermark(strings.TrimSuffix(strconv.FormatUint(lastID, 10)+"@"+numbering, "@"))
}

// LastID returns the id that [WatermarkAt] was given.
func (w Watermark) LastID() (uint64, error) {
	digits, _, _ := strings.Cut(string(w), "@")
	id, err := strconv.ParseUint(digits, 10, 64)
	if err != nil {
		return 0, fmt.Errorf("the watermark %.60q is not one of this store's", w)
	}
	return id, nil
}

// Numbering returns the name that [WatermarkAt] was given.
func (w Watermark) Numbering() string {
	_, numbering, _ := strings.Cut(string(w), "@")
	return numbering
}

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
