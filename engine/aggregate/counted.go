package aggregate

// AddGroup takes entries that somebody else has grouped and counted, for a Spec that measures no field and has
// only Time and Value keys. The entries lie in the step of nanos. Values has one for each key, nil where they have none.
func (p *Partial) AddGroup(nanos int64, values [][]byte, count int64) {
	if count <= 0 || p.stopped() {
		return
	}
	groupKey := p.grouper.key[:0]
	for i, key := range p.Keys {
		switch {
		case key.Kind == Time:
			groupKey = appendValue(groupKey, timeValue(p.grouper.stepAt(key, nanos).start))
		case values[i] != nil:
			groupKey = appendValue(groupKey, values[i])
		case key.Optional:
			groupKey = appendNoValue(groupKey)
		default:
			return
		}
	}
	p.grouper.key = groupKey
	p.add(groupKey, count)
	p.fit()
}
