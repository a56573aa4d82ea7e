// Package pages allocates the large tables of a summary.
//
// A table of many megabytes is touched once and at random, so in pages of 4 KiB about half of its time
// goes to page faults and to misses of the processor's page cache. Many systems give huge pages only when asked.
package pages

import "unsafe"

const hugeBytes = 2 << 20

// Make is make([]T, length, capacity), in huge pages where that pays and the system has them.
func Make[T any](length, capacity int) []T {
	s := make([]T, length, capacity)
	if size := capacity * int(unsafe.Sizeof(*new(T))); size >= 2*hugeBytes {
		preferHuge(unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(s))), size))
	}
	return s
}

// Zeros returns n zeros for a table that is read before it is written.
// It writes them, since a fresh page that is first read faults twice, and stops the other cores.
func Zeros[T any](n int) []T {
	s := Make[T](n, n)
	clear(s)
	return s
}

// Grow is slices.Grow, but leaves the new room untouched, so that it takes no real memory until it is used.
func Grow[T any](s []T, room int) []T {
	if room <= cap(s)-len(s) {
		return s
	}
	return append(Make[T](0, len(s)+room), s...)
}
