package aggregate

// extremes are the greatest numbers so far, as a heap whose first is the least of them.
type extremes []float64

// offer keeps a number if it is among the size greatest.
func (h *extremes) offer(number float64, size int) {
	heap := *h
	if len(heap) < size {
		at := len(heap)
		for heap = append(heap, number); at > 0 && heap[(at-1)/2] > number; at = (at - 1) / 2 {
			heap[at] = heap[(at-1)/2]
		}
		heap[at], *h = number, heap
		return
	}
	if number <= heap[0] {
		return
	}
	at := 0
	for child := 1; child < len(heap); child = 2*at + 1 {
		if child+1 < len(heap) && heap[child+1] < heap[child] {
			child++
		}
		if heap[child] >= number {
			break
		}
		heap[at], at = heap[child], child
	}
	heap[at] = number
}

// better returns the one of two numbers that comes first.
func (r ranked) better(x, y float64) float64 { return max(x*r.sign, y*r.sign) * r.sign }
