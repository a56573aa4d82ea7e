package when

// Lack is a set of things that a timestamp leaves open.
type Lack uint8

// What a timestamp may lack.
const (
	NoZone  Lack = 1 << iota // it was read in the reader's zone
	NoYear                   // as in syslog; the latest year that is not in the future was taken
	NoDate                   // it is a time of day alone
	NoOrder                  // its day and month could be the other way round, as in 02/10/2026
)

// Stamp is a timestamp as a log wrote it. The zero value stands for none.
type Stamp struct {
	Nanos int64 // the likeliest instant, if the stamp is [Stamp.Dated]
	Lacks Lack

	found bool
}

// Found reports whether there was a timestamp.
func (s *Stamp) Found() bool { return s.found }

// Dated reports whether the stamp names a day without help from other lines.
func (s *Stamp) Dated() bool { return s.found && s.Lacks&(NoDate|NoOrder) == 0 }

func instant(nanos int64) Stamp { return Stamp{Nanos: nanos, found: true} }
