package column

import "unsafe"

// slab hands out pieces of a few allocations, again and again. A scan visits hundreds of
// blocks in a few milliseconds, and fresh memory for each would cost more than the work.
type slab[T any] struct {
	chunks [][]T // each as long as what has been taken of it
}

func (s *slab[T]) take(n int) []T {
	for i, chunk := range s.chunks {
		if start := len(chunk); n <= cap(chunk)-start {
			s.chunks[i] = chunk[:start+n]
			return chunk[start : start+n : start+n]
		}
	}
	// Chunks double, so they stay few; what is never taken of them is never real memory.
	const firstItems, firstBytes = 1 << 15, 256 << 10
	first := min(firstItems, firstBytes/int(unsafe.Sizeof(*new(T))))
	s.chunks = append(s.chunks, make([]T, n, max(n, first<<min(len(s.chunks), 8))))
	return s.chunks[len(s.chunks)-1][:n:n]
}

func (s *slab[T]) zeros(n int) []T {
	piece := s.take(n)
	clear(piece)
	return piece
}

// reset takes every piece back.
func (s *slab[T]) reset() {
	for i := range s.chunks {
		s.chunks[i] = s.chunks[i][:0]
	}
}
