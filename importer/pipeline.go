package importer

import (
	"context"
	"runtime"
	"sync"

	"github.com/shardlog/shardlog/engine"
	"github.com/shardlog/shardlog/engine/budget"
	"github.com/shardlog/shardlog/importer/internal/checkpoint"
)

// maxWorkers is about as many as one reader keeps busy.
const maxWorkers = 10

// A pipeline takes chunks to the store:
//
//	feed ──> workers, which parse and pack in any order
//	  └────> collector, which waits for each chunk in turn ──> committer
//
// The collector fills one writer while the committer stores the other.
type pipeline struct {
	*job
	ctx  context.Context // the job's; it also ends when a commit fails
	fail context.CancelFunc
	err  error // of that commit

	free, unpacked, inOrder chan *chunk
	commits                 chan *commit
	running                 sync.WaitGroup
}

// A commit is a writer, and the runs that it holds.
type commit struct {
	writer *engine.Writer // nil in a dry run
	runs   []run
	stored chan struct{}
}

func (j *job) startPipeline(ctx context.Context, journal *checkpoint.Journal) (*pipeline, error) {
	var writers [2]*engine.Writer
	for i := range writers {
		var err error
		if !j.DryRun {
			if writers[i], err = j.store.NewWriter(j.Instance); err != nil {
				return nil, err
			}
		}
	}
	workers := min(runtime.GOMAXPROCS(0), maxWorkers)
	chunks := workers + maxHeld + 1
	p := &pipeline{
		job: j, commits: make(chan *commit),
		free: make(chan *chunk, chunks), unpacked: make(chan *chunk, chunks), inOrder: make(chan *chunk, chunks),
	}
	p.ctx, p.fail = context.WithCancel(ctx)
	for range chunks {
		p.free <- &chunk{packed: make(chan struct{}, 1)}
	}
	for range workers {
		p.running.Go(p.work)
	}
	p.running.Go(func() { p.collect(writers) })
	p.running.Go(func() { p.commitEach(context.WithoutCancel(ctx), journal) })
	return p, nil
}

func (p *pipeline) send(c *chunk) {
	p.unpacked <- c
	p.inOrder <- c
}

// stop waits for what was sent, and returns the error of the commit that failed.
func (p *pipeline) stop() error {
	close(p.unpacked)
	close(p.inOrder)
	p.running.Wait()
	p.fail()
	return p.err
}

func (p *pipeline) work() {
	parser := newParser(&p.Options)
	if p.DryRun && p.store != nil {
		parser.suppressed = p.store.Suppressor(p.Instance)
	}
	for c := range p.unpacked {
		if !p.DryRun {
			p.store.Prepare(&c.batch, p.Instance)
		}
		release := budget.Take(int64(len(c.text)))
		for i := range c.runs {
			parser.parse(c, &c.runs[i], p.DryRun)
		}
		c.batch.Pack()
		release()
		c.packed <- struct{}{}
	}
}

func (p *pipeline) collect(writers [2]*engine.Writer) {
	defer close(p.commits)
	var runs []run
	for c := range p.inOrder {
		<-c.packed
		writer := writers[0]
		if writer != nil {
			writer.Write(&c.batch)
		}
		runs = append(runs, c.runs...)
		due, stored := c.commit || writer == nil || writer.Full(), c.stored
		c.reset()
		p.free <- c
		if due {
			p.commits <- &commit{writer, runs, stored} // taken only once the other writer is done with
			writers, runs = [2]*engine.Writer{writers[1], writer}, nil
		}
	}
}

// commitEach goes on even after the job was cancelled, so that what has been read is kept.
func (p *pipeline) commitEach(ctx context.Context, journal *checkpoint.Journal) {
	for c := range p.commits {
		if p.err == nil {
			if p.err = c.store(ctx, journal); p.err != nil {
				p.fail()
			} else {
				p.report.settle(c.runs)
			}
		}
		if c.stored != nil {
			close(c.stored)
		}
	}
}

// countSuppressed books what the writer left out of each source with one of that source's runs.
func (c *commit) countSuppressed() {
	suppressed := c.writer.TakeSuppressed()
	for i := range c.runs {
		name, res := c.runs[i].source.name(), &c.runs[i].result
		n := min(suppressed[name], res.Imported)
		res.Imported, res.Suppressed = res.Imported-n, n
		suppressed[name] -= n
	}
}

func (c *commit) store(ctx context.Context, journal *checkpoint.Journal) error {
	entries := 0
	for _, r := range c.runs {
		entries += r.to - r.from
		if r.change != nil {
			journal.Add(r.change, r.source.name(), r.result.oldest, r.result.newest)
		}
	}
	if changes := journal.Take(); c.writer != nil && entries+len(changes) > 0 {
		if err := c.writer.Commit(ctx, changes...); err != nil {
			return err
		}
		c.countSuppressed()
	}
	for _, r := range c.runs {
		r.source.stored = r.progress
	}
	return nil
}
