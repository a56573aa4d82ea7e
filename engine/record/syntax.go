package record

// Syntax is the kind of log that a line was read as.
type Syntax uint8

// The syntaxes. Their numbers are part of the storage format.
const (
	Plain   Syntax = iota // a sentence: it has no fields
	Object                // a JSON object, or nearly one, which may have text before and after it
	Logfmt                // key=value pairs throughout
	Syslog                // RFC 3164, RFC 5424, and the files that rsyslog writes
	Access                // a web server's access log
	Table                 // a row of CSV or TSV
	Klog                  // the text form of Kubernetes' logger
	General               // other text with a time, a level or pairs in it
	Pattern               // a layout that the user described
	Console               // a program's own words, and a JSON object after them

	// Syntaxes is how many there are.
	Syntaxes = int(Console) + 1
)

var syntaxNames = [Syntaxes]string{"plain", "json", "logfmt", "syslog", "access", "csv", "klog", "text", "pattern", "console"}

// String returns the name by which users know the syntax.
func (s Syntax) String() string { return syntaxNames[s] }
