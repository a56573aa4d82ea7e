package when

// Format is a user's description of how a log writes its times.
type Format struct{}
