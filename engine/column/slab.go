package column

// slab hands out pieces of one allocation. A scan visits hundreds of blocks in a
// few milliseconds, and fresh memory for each would cost more than the work.
type slab[T byte | uint32 | uint64 | int64 | float64] struct {
	free  []T
	chunk []T
	taken int
}

func (s *slab[T]) take(n int) []T {
	if n > len(s.free) {
		s.free = make([]T, max(n, s.taken/2))
	}
	piece := s.free[:n:n]
	s.free, s.taken = s.free[n:], s.taken+n
	return piece
}

func (s *slab[T]) zeros(n int) []T {
	piece := s.take(n)
	clear(piece)
	return piece
}

// reset takes every piece back, and makes room for as much in one chunk.
func (s *slab[T]) reset() {
	if s.taken > len(s.chunk) {
		s.chunk = make([]T, s.taken+s.taken/4)
	}
	s.free, s.taken = s.chunk, 0
}
