// Package derived makes the values of a JSON record that stand for others: the text that an array
// of bytes spells, and a rendered template. A split makes them, and an edit must make them again.
package derived

import (
	"strconv"

	"github.com/shardlog/shardlog/engine/record"
)

// BytesSlot returns the inline slot that holds the inside of an array of bytes. The field is the text that is derived from it.
func BytesSlot() record.Slot { return record.Slot{Path: "raw", Kind: record.Text} }

// AppendText appends the bytes that numbers such as "104, 105" spell.
func AppendText(dst, numbers []byte) []byte {
	for i := 0; i < len(numbers); i++ {
		start, n := i, byte(0)
		for ; i < len(numbers) && numbers[i]-'0' <= 9; i++ {
			n = n*10 + numbers[i] - '0'
		}
		if i > start {
			dst = append(dst, n)
		}
	}
	return dst
}

// AppendNumbers undoes [AppendText].
func AppendNumbers(dst, text []byte) []byte {
	for i, b := range text {
		if i > 0 {
			dst = append(dst, ',')
		}
		dst = strconv.AppendUint(dst, uint64(b), 10)
	}
	return dst
}
