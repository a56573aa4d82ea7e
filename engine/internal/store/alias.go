package store

// DamageError is the earlier name of PartialError.
type DamageError = PartialError
