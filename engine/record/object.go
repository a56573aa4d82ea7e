package record

import (
	"bytes"

	"github.com/go-json-experiment/json/jsontext"
)

// IsObject checks a line from another machine that output will copy as it stands into NDJSON.
func IsObject(line []byte) bool {
	value := jsontext.Value(line)
	return value.Kind() == '{' && bytes.IndexByte(line, '\n') < 0 && value.IsValid(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
}
