package aggregate

// A sketch takes numbers much faster in batches, so those of a block's groups wait in queues.

// queuedGroups is how many groups have a queue. The first to be met are mostly the large ones.
const queuedGroups = 512

type numberQueue struct {
	numbers [64]float64
	length  int
}

// queue holds a number for one of a group's sketches. Call emptyQueues before turning to another sketch.
func (p *Partial) queue(group uint32, which int, x float64) {
	if group >= queuedGroups {
		p.addToSketch(int(group), which, x)
		return
	}
	g := &p.grouper
	for int(group) >= len(g.queues) {
		g.queues = append(g.queues, numberQueue{})
	}
	q := &g.queues[group]
	q.numbers[q.length] = x
	if q.length++; q.length == len(q.numbers) {
		p.addToSketch(int(group), which, q.numbers[:]...)
		q.length = 0
	}
}

func (p *Partial) emptyQueues(which int) {
	for group := range p.grouper.queues {
		if q := &p.grouper.queues[group]; q.length > 0 {
			p.addToSketch(group, which, q.numbers[:q.length]...)
			q.length = 0
		}
	}
}

func (t *table) addToSketch(group, which int, numbers ...float64) {
	sketch := &t.sketchesOf(group)[which]
	t.cells -= sketch.Cells()
	if len(numbers) == 1 {
		sketch.Add(numbers[0])
	} else {
		sketch.AddAll(numbers)
	}
	t.cells += sketch.Cells()
}
