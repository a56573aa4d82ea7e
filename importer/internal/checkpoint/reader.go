package checkpoint

import (
	"errors"
	"io"
	"iter"
	"time"

	"github.com/cespare/xxhash/v2"

	"github.com/shardlog/shardlog/importer/internal/frame"
)

// A Reader is a framer that passes over the records which the instance holds, and moves a checkpoint.
type Reader struct {
	*frame.Framer
	set  *Set
	kin  *kinship
	text *text
	end  frame.End

	at        *checkpoint
	digest    digest
	scale     scale
	unsaved   bool
	inherited []*holdings

	record   *frame.Record // the last that Next returned
	hash     uint64        // of that record
	ahead    findings      // about the records from that one on
	watching bool          // for the first record of a known file, which starts a survey
	failure  error
}

// Next returns the next record that the instance lacks, or false if there is none for now.
func (r *Reader) Next() (*frame.Record, bool) {
	for r.failure == nil {
		record, ok := r.Framer.Next()
		if !ok && errors.Is(r.Framer.Err(), io.EOF) { // a signal or damage may come in the middle of a record
			record, ok = r.nextAtEnd()
		}
		if !ok {
			r.watching = false // what a live log adds from here on is new
			return nil, false
		}
		r.record, r.hash = record, xxhash.Sum64(record.Text)
		if r.watching && len(r.ahead.hashes) == 0 && r.startsKnownFile(r.hash) {
			r.failure = r.surveyRest()
			continue
		}
		if !r.ahead.isKnown(r.hash) {
			r.at.partial = false
			return record, true
		}
		r.Accept()
	}
	return nil, false
}

func (r *Reader) nextAtEnd() (*frame.Record, bool) {
	end := r.end
	if len(r.ahead.known) > 0 && r.ahead.known[0] {
		end = max(end, frame.Paused) // the survey has seen the last record whole
	}
	r.Framer.SetEnd(end)
	return r.Framer.Next()
}

// SetEnd says what the end of the text means from now on. That of an archive is always final.
func (r *Reader) SetEnd(end frame.End) {
	if r.end = end; r.text.Archive {
		r.end = frame.Ended
	}
}

// Retry has the reader take what the file has gained since it came to the end.
func (r *Reader) Retry() {
	r.Framer.SetEnd(frame.Growing)
	r.Framer.Retry()
}

// Accept moves the checkpoint past the record that [Reader.Next] has returned.
func (r *Reader) Accept() {
	r.count(r.record, r.hash)
	r.ahead.advance()
	r.Framer.Accept()
}

func (r *Reader) count(record *frame.Record, hash uint64) {
	c := r.at
	if c.weight < proof && c.records < mostWeighed {
		parsed := r.set.options.Parse(record)
		c.weight += r.scale.weigh(hash, parsed)
		c.dated = c.dated || parsed.Dated
	} else {
		r.scale.seen = nil
	}
	o := r.set.outlineOf(c)
	for o.records < c.records {
		o.add(0) // a follower was killed before it stored these
	}
	o.add(hash)
	c.records, c.last, r.unsaved = c.records+1, hash, true
}

// Err returns why there are no more records for now, such as io.EOF.
func (r *Reader) Err() error {
	if r.failure != nil {
		return r.failure
	}
	return r.Framer.Err()
}

// Key names the file's checkpoint, once that has been saved.
func (r *Reader) Key() string { return r.at.key() }

// Records returns how many of the file's records the instance holds, or has been given.
func (r *Reader) Records() int64 { return r.at.records }

// BytesRead returns how much of the file has been read, as it lies on disk.
func (r *Reader) BytesRead() int64 { return r.text.raw.offset }

// Dating returns what was last passed to [Reader.Save] for this text.
func (r *Reader) Dating() string { return r.at.dating }

// Intact reports that the file still holds the bytes that were read last.
func (r *Reader) Intact() bool { return r.text.raw.intact() }

// IsCurrent reports that no copy of the file has been read since it was opened.
func (r *Reader) IsCurrent() bool { return r.at.reader == r }

// CanReadOn reports whether the reader may take what the file gains. Otherwise the file must be opened anew.
func (r *Reader) CanReadOn() bool {
	return r.IsCurrent() && r.text.Direct && !r.at.partial && r.at.records > 0 && r.failure == nil
}

// StartsLike reports whether another file has the same first line.
func (r *Reader) StartsLike(other io.ReaderAt) bool {
	t, err := r.set.openText(&File{Bytes: other})
	return err == nil && t.group() == r.at.group
}

// Save returns the change that records the reader's progress, or nil if there is none.
// Unless it is the last for now, it has the outline only when that has doubled, to keep commits small.
func (r *Reader) Save(dating string, isLast bool) *Change {
	c, k := r.at, r.kin
	if c.records == 0 || !r.IsCurrent() {
		return nil
	}
	now := sighting{k.Identity, k.path, k.Size, k.Modified.UnixNano(), c.seen, c.lagging}
	var outline []byte
	if o := c.outline; o != nil && !c.partial && o.records > c.outlined && (isLast || o.records >= 2*c.outlined) {
		outline, c.outlined = o.encode(), o.records
	}
	if !r.unsaved && now == c.sighting && outline == nil {
		return nil
	}
	if now.identity == c.identity && now.size != c.size {
		now.lagging = isLagging(k.Modified, c.seen)
	}
	now.seen = time.Now().UnixNano()
	c.sighting, c.Position, c.dating = now, r.Position(), dating
	if c.number == 0 {
		r.set.add(c)
	}
	r.set.note(c)
	change := &Change{to: *c, outline: outline, inherited: r.inherited}
	r.unsaved, r.inherited = false, nil
	return change
}

// Rest reads the file afresh for the records after a position. It ends early on any failure.
func (r *Reader) Rest(from frame.Position) iter.Seq[*frame.Record] {
	return func(yield func(*frame.Record) bool) {
		if t, err := r.set.openTextAt(r.kin.File, from.Offset); err == nil {
			_, _ = r.each(t, from, yield)
		}
	}
}

// each visits the records of a text that starts at a position of the file. It reports whether it reached the end.
func (r *Reader) each(text io.Reader, from frame.Position, visit func(*frame.Record) (more bool)) (bool, error) {
	framer, err := r.frameFrom(text, from, r.set.options.Frame)
	if err != nil {
		return false, err
	}
	defer framer.Park()
	framer.SetEnd(max(r.end, frame.Paused))
	for record, ok := framer.Next(); ok; record, ok = framer.Next() {
		more := visit(record)
		if framer.Accept(); !more {
			return false, nil
		}
	}
	// Damage is reported when the reader comes to it, so that the records before it are kept.
	return true, r.set.ctx.Err()
}

// frameFrom cuts into records a text that starts at a position of the file.
func (r *Reader) frameFrom(rest io.Reader, from frame.Position, o frame.Options) (*frame.Framer, error) {
	earlier := func(offset int64) (io.Reader, error) { return r.set.openTextAt(r.kin.File, offset) }
	return frame.Resume(rest, from, earlier, o)
}

// A sink hashes the text that a reader's framer has consumed.
type sink struct{ r *Reader }

func (s sink) Write(text []byte) (int, error) { return s.r.digest.Write(text) }
func (s sink) AtPosition()                    { s.r.at.hash, s.r.at.early = s.r.digest.sum(), s.r.digest.early }
