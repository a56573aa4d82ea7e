package when

// Locate is [Reader.Leading] that also says where the timestamp lies. Both places are 0 where there is none.
func (r *Reader) Locate(line []byte) (stamp Stamp, start, end int) {
	const maxBytes = 256
	s := scanner{text: line[:min(len(line), maxBytes)]}
	for {
		word := s.at
		s.opening()
		if stamp, length := r.At(s.text[s.at:]); length > 0 {
			return stamp, s.at, s.at + length
		}
		if s.at = word; !s.preamble() {
			return Stamp{}, 0, 0
		}
	}
}
