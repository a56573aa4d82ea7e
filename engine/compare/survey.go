package compare

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/shardlog/shardlog/engine"
	"github.com/shardlog/shardlog/engine/entry"
	"github.com/shardlog/shardlog/engine/internal/pattern"
	"github.com/shardlog/shardlog/engine/query"
	"github.com/shardlog/shardlog/engine/record"
)

const (
	sampleRuns, runLength = 6, 160

	maxFields     = 100 // the commonest are compared
	maxValueBytes = 300 // a longer value is a text or a blob, and no way to group entries
	maxHeavy      = 8
	fewNumbers    = 24 // so many different numbers are codes rather than measurements
)

// isHeavy reports whether one of very many values has enough of the entries to matter.
func isHeavy(count, total int64) bool { return count >= minCount && count*40 >= total }

// survey chooses the axes that are worth counting, from a sample of a side.
func (c *comparison) survey(ctx context.Context, s *side) ([]*axis, error) {
	sampled := newSample()
	err := c.sampleEvenly(ctx, sampled, s.filter)
	return sampled.axes(), err
}

// addFormerFields adds the axes of the fields that the period before began with, and that the matches seem to lack.
func (c *comparison) addFormerFields(ctx context.Context, axes []*axis) ([]*axis, error) {
	sampled := newSample()
	err := c.addEntries(ctx, sampled, engine.Request{Filter: c.others.filter, OldestFirst: true, Limit: runLength})
	former := slices.DeleteFunc(sampled.axes(), func(a *axis) bool {
		return a.by != byValue || a.wide || slices.ContainsFunc(axes, func(known *axis) bool { return known.field == a.field })
	})
	return append(axes, former...), err
}

// A sample is what some entries show. It keeps none of them, since each may be huge.
type sample struct {
	entries int
	last    entry.Cursor
	forms   counts // of the messages
	fields  map[string]*sampledField
}

func newSample() *sample { return &sample{forms: counts{}, fields: map[string]*sampledField{}} }

func (s *sample) addValue(key query.Field, role query.Role, value string) {
	name := key.String()
	if s.fields[name] == nil {
		s.fields[name] = &sampledField{name: name, role: role}
	}
	field := s.fields[name]
	field.values = append(field.values, strings.Clone(value[:min(len(value), maxValueBytes+1)]))
	field.isArray, field.lastEntry = field.isArray || field.lastEntry == s.entries, s.entries
}

func (s *sample) axes() (axes []*axis) {
	axes = append(axes, sampledAxis(messageForms, aboutMessages, s.forms, int64(s.entries)))
	commonest := slices.SortedFunc(maps.Values(s.fields), func(a, b *sampledField) int {
		return cmp.Or(cmp.Compare(len(b.values), len(a.values)), strings.Compare(a.name, b.name))
	})
	for _, field := range commonest[:min(len(commonest), maxFields)] {
		axes = append(axes, field.axes(int64(s.entries))...)
	}
	return axes
}

// sampleEvenly adds runs of entries that are spread evenly over the matches, oldest first.
func (c *comparison) sampleEvenly(ctx context.Context, sampled *sample, f engine.Filter) error {
	histogram, err := engine.HistogramOf(ctx, c.source, f, engine.HistogramOptions{Buckets: 200})
	if c.failed(err) {
		return err
	}
	var total, passed int64
	for _, bucket := range histogram.Buckets {
		total += bucket.Count
	}
	request, runs := engine.Request{Filter: f, OldestFirst: true}, int64(0)
	for _, bucket := range histogram.Buckets {
		// A run is due in the middle of each equal part of the matches. Few matches are all read.
		passed += bucket.Count
		due := min((2*sampleRuns*passed/max(total, 1)+1)/2, sampleRuns) - runs
		if total <= sampleRuns*runLength && passed > 0 {
			due = sampleRuns - runs
		}
		if due == 0 {
			continue
		}
		if runs, request.Limit = runs+due, int(due)*runLength; bucket.Start.After(request.Since) {
			request.Since = bucket.Start
		}
		if err := c.addEntries(ctx, sampled, request); err != nil {
			return err
		}
		request.Cursor = sampled.last
	}
	return nil
}

func (c *comparison) addEntries(ctx context.Context, to *sample, r engine.Request) error {
	return c.eachEntry(ctx, r, func(e entry.Entry) {
		to.entries, to.last = to.entries+1, e.Cursor()
		to.forms[string(pattern.Append(nil, []byte(e.Message)))]++
		c.eachValue(e, to.addValue)
	})
}

func (c *comparison) eachEntry(ctx context.Context, r engine.Request, visit func(entry.Entry)) error {
	for e, err := range c.source.Entries(ctx, r) {
		if c.failed(err) {
			return err
		}
		if err == nil {
			visit(e)
		}
	}
	return nil
}

// eachValue tells visit of an entry's values, but for its time and message. A value
// that plays a role comes with it, and under the log's own name for it where that will do.
func (c *comparison) eachValue(e entry.Entry, visit func(field query.Field, role query.Role, value string)) {
	visitRole := func(role query.Role, value string) {
		if value != "" {
			visit(query.Field{Role: role}, role, value)
		}
	}
	visitRole(query.Instance, e.Instance)
	visitRole(query.Origin, e.Origin)
	if c.against == Rest { // from one period to the next, files differ by rotation alone
		visitRole(query.Source, e.Source)
	}
	if e.Level != entry.NoLevel {
		visitRole(query.Level, e.Level.String())
	}
	roles := e.Split.Roles
	for i, field := range e.Fields() {
		role, played := query.Key, field.Value
		switch int32(i) {
		case roles.Time, roles.Level, roles.Message:
			continue
		case roles.User:
			role, played = query.User, e.User
		case roles.IP:
			role, played = query.IP, e.IP
		}
		namedLikeRole := role != query.Key && query.ParseField(field.Path).Role == role
		if field.Kind != record.Text && played == field.Value && !namedLikeRole {
			visit(query.Field{Path: field.Path}, role, field.Value)
		} else if role != query.Key {
			visitRole(role, played)
		}
	}
}

// sampledField is what a sample shows of a field.
type sampledField struct {
	name   string
	role   query.Role
	values []string // oldest first

	isArray   bool // some entry has several values
	lastEntry int  // that had one, from 1
}

// axes returns the ways to count a field, which are none for an id or a time.
func (f *sampledField) axes(sampled int64) (axes []*axis) {
	byValues, byForms := counts{}, counts{}
	var numbers []float64
	for _, value := range f.values {
		if len(value) > maxValueBytes || looksLikeTime(value) {
			continue
		}
		byValues[value]++
		if number, ok := query.Number([]byte(value)); ok {
			numbers = append(numbers, number)
		} else if strings.Contains(value, "/") {
			byForms[string(pattern.Append(nil, []byte(value)))]++
		}
	}
	last, about := lastWord(f.name), topicOf(f.name)
	varied := len(byValues) > fewNumbers || len(byValues)*2 > len(f.values)
	if namesTime(last) && len(numbers) > 0 && slices.Min(numbers) > 1e9 {
		return nil
	}
	measured := varied && !f.isArray && len(numbers)*10 >= len(f.values)*9 && f.role == query.Key && !namesIdentifier(last)
	switch {
	case !measured || onlyRises(numbers):
	case wanders(numbers) && !namesDuration(last):
		axes = append(axes, &axis{measure: measure{f.name, byMagnitude}, topic: aboutGauges})
	default:
		axes = append(axes, &axis{measure: measure{f.name, byMagnitude}, topic: aboutNumbers})
	}
	// Paths with ids in them are many, but the routes that they spell are few.
	if varied && !f.isArray && len(byValues)*10 > len(f.values) && len(byForms) > 0 && len(byForms)*2 <= len(byValues) {
		axes = append(axes, sampledAxis(measure{f.name, byForm}, about, byForms, sampled))
	}
	values := sampledAxis(measure{f.name, byValue}, about, byValues, sampled)
	values.role = f.role
	values.wide = measured || len(byValues)*3 > sampleRuns*runLength || len(byValues) == len(f.values) && len(byValues) > fewNumbers
	if measured {
		values.topic = aboutNumbers
	}
	if len(byValues) > 0 && (!values.wide || len(values.heavy) > 0) {
		axes = append(axes, values)
	}
	return axes
}

// heavy returns the commonest values that may be heavy. It is generous, since a sample can fall short.
func (c counts) heavy(sampled int64) []string {
	values := slices.DeleteFunc(slices.Collect(maps.Keys(c)), func(value string) bool { return !isHeavy(c[value], sampled*3/4) })
	slices.SortFunc(values, func(a, b string) int { return cmp.Or(cmp.Compare(c[b], c[a]), strings.Compare(a, b)) })
	return values[:min(len(values), maxHeavy)]
}

// onlyRises reports a counter or a clock, which is higher in any period than in the one before.
func onlyRises(numbers []float64) bool {
	falls := 0
	for i := 1; i < len(numbers); i++ {
		if numbers[i] < numbers[i-1] {
			falls++
		}
	}
	return falls*20 <= len(numbers)
}

// wanders reports a gauge, whose each reading is much nearer to the one before than to one from another time.
func wanders(numbers []float64) bool {
	var near, far []float64
	for i := 1; i < len(numbers); i++ {
		near = append(near, math.Abs(numbers[i]-numbers[i-1]))
		far = append(far, math.Abs(numbers[i]-numbers[(i+len(numbers)/3)%len(numbers)]))
	}
	return len(near) > fewNumbers && 4*median(near) < median(far)
}
