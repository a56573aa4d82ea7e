package when

// Earlier epochs than 1990 are refused, since a number that small is a duration or a count.
const firstEpoch = 631152000

// epoch reads seconds, milliseconds, microseconds or nanoseconds, which their size tells apart.
// It moves the decimal point rather than use a float, so every digit is kept.
func epoch(text []byte) (int64, bool) {
	s := scanner{text: text}
	whole := s.digits()
	if len(whole) == 0 || whole[0] == '0' {
		return 0, false
	}
	var fraction []byte
	if s.skip('.') {
		fraction = s.digits()
	}
	width := len(whole)
	if s.skip('e') || s.skip('E') {
		s.skip('+')
		exponent, ok := s.number(1, 2)
		if !ok {
			return 0, false
		}
		width += exponent
	}
	// Seconds have 9 or 10 digits, and each finer unit three more.
	if s.at < len(text) || width < 9 || width > 19 || width%3 == 2 {
		return 0, false
	}
	var nanos uint64
	for i := range 18 + width%3 {
		nanos *= 10
		if i < len(whole) {
			nanos += uint64(whole[i] - '0')
		} else if i-len(whole) < len(fraction) {
			nanos += uint64(fraction[i-len(whole)] - '0')
		}
	}
	if nanos < firstEpoch*1e9 || nanos >= endOfTime*1e9 {
		return 0, false
	}
	return int64(nanos), true
}
