package column

// IsClock reports whether a column's values only spell their entries' times.
func IsClock(c Column) bool {
	_, is := c.(*clock)
	return is
}
