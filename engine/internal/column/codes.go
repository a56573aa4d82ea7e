package column

// Dictionary returns a code for each of a column's values, and the column of the distinct values
// that the codes stand for. The codes are nil unless the column is packed that way.
func Dictionary(c Column) (codes []uint64, distinct Column, size int) {
	if packed, ok := c.(*dictionary); ok {
		return packed.codes.all(), packed.distinct, packed.size
	}
	return nil, nil, 0
}

// Indexes lends n zeros until Reset.
func (d *Decoder) Indexes(n int) []uint32 { return d.indexes.zeros(n) }
