// Package derived makes the values of a record that stand for others: a text without its colours, the text that an array
// of bytes spells, and a rendered template. A split makes them, and an edit must make them again.
package derived

import (
	"strconv"

	"github.com/shardlog/shardlog/engine/record"
)

// BytesSlot returns the inline slot that holds the inside of an array of bytes. The field is the text that is derived from it.
func BytesSlot() record.Slot { return record.Slot{Path: "raw", Kind: record.Text} }

// AppendText appends the bytes that numbers such as "104, 105" spell, without the colours that
// most often made journald write them so.
func AppendText(dst, numbers []byte) []byte {
	length := len(dst)
	for i := 0; i < len(numbers); i++ {
		start, n := i, byte(0)
		for ; i < len(numbers) && numbers[i]-'0' <= 9; i++ {
			n = n*10 + numbers[i] - '0'
		}
		if i > start {
			dst = append(dst, n)
		}
	}
	if plain, coloured := AppendUncoloured(nil, dst[length:]); coloured {
		return append(dst[:length], plain...)
	}
	return dst
}

// AppendNumbers spells a text as numbers.
func AppendNumbers(dst, text []byte) []byte {
	for i, b := range text {
		if i > 0 {
			dst = append(dst, ',')
		}
		dst = strconv.AppendUint(dst, uint64(b), 10)
	}
	return dst
}
