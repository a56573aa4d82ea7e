package cluster

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/shardlog/shardlog/engine/entry"
)

// changes are what becomes of some entries: their new form, or nil for one that is deleted.
type changes map[rowName]*entry.Entry

// rewrite carries changes out, and returns how many of the old rows are still there afterwards.
//
// VictoriaLogs cannot update a row, and a foreign row has no id: it can only be deleted with all others of its stream
// and instant. So what is to stay in those places is inserted first, with a mark, and then all without the mark is deleted.
func (c *Cluster) rewrite(ctx context.Context, changed changes) (left int64, _ error) {
	places := placesOf(changed)
	if len(places) == 0 {
		return 0, nil
	}
	mark := newIdentity()
	marked := among(editField, mark)
	err := c.insertSurvivors(ctx, changed, places, mark)
	if err != nil {
		// The old rows are all there, so the copies that did arrive must go again.
		_, _ = c.remove(context.WithoutCancel(ctx), []string{marked}, everything) // failing that, the next rewrite of these places drops them
		return 0, err
	}
	return c.remove(context.WithoutCancel(ctx), places, not(marked))
}

// placesOf matches the rows of some entries, by numbers alone: every storage node logs the filter of a delete.
func placesOf(changed changes) (places []string) {
	const mostIDs = 400
	byHome, instants := map[string][]rowName{}, map[string]bool{}
	for name := range changed {
		if name.foreign {
			instants[all(streamIDField+":"+strconv.Quote(name.home), between(name.nanos, name.nanos), notEmpty)] = true
		} else {
			byHome[name.home] = append(byHome[name.home], name)
		}
	}
	for home, names := range byHome {
		slices.SortFunc(names, func(a, b rowName) int { return cmp.Compare(a.number, b.number) })
		for len(names) > 0 {
			first, last := names[0].nanos, names[0].nanos
			var ids []string
			// An id that two entries have stays in one place, so that no two places overlap.
			for ; len(names) > 0 && (len(ids) < mostIDs || ids[len(ids)-1] == fmt.Sprint(names[0].number)); names = names[1:] {
				ids, first, last = append(ids, fmt.Sprint(names[0].number)), min(first, names[0].nanos), max(last, names[0].nanos)
			}
			places = append(places, all(rowsOf(home), between(first, last), among(idField, ids...)))
		}
	}
	return append(places, slices.Sorted(maps.Keys(instants))...)
}

// insertSurvivors inserts what the places are to hold afterwards, and confirms that it has arrived.
func (c *Cluster) insertSurvivors(ctx context.Context, changed changes, places []string, mark string) error {
	own := inserter{cluster: c, parameters: ownStreams()}
	foreign := inserter{cluster: c, parameters: url.Values{"extra_fields": {editField + "=" + mark}}}
	own.parameters["extra_fields"] = foreign.parameters["extra_fields"]
	var en encoder
	copies := copies{map[rowName]int{}, map[generation]int{}}
	survive := func(it item, r *row) error {
		edited, changes := changed[it.rowName]
		if changes && edited == nil {
			return nil
		} else if changes {
			it.Entry = *edited
		}
		switch {
		case !copies.admit(&it):
		case it.foreign && changes:
			return foreign.add(ctx, it.foreignRow())
		case it.foreign:
			return foreign.add(ctx, r.line)
		default:
			it.ID = it.number
			for _, line := range en.rows(&shipment{it.Entry, it.home, it.host}) {
				if err := own.add(ctx, line); err != nil {
					return err
				}
			}
		}
		return nil
	}
	var err error
	for _, filter := range pack(places, longestClause) {
		if err = c.eachItem(ctx, filter, survive); err != nil {
			break
		}
	}
	if err := cmp.Or(err, own.finish(ctx), foreign.finish(ctx)); err != nil || own.rows+foreign.rows == 0 {
		return err
	}
	arrived, err := c.settle(ctx, own.rows+foreign.rows, true, among(editField, mark))
	if err == nil && arrived < own.rows+foreign.rows {
		err = c.failure(ctx, 0, fmt.Sprintf("the cluster stored only %d of the %d rows that were to replace others", arrived, own.rows+foreign.rows))
	}
	return err
}

// copies recognises the rows that an earlier rewrite inserted, if that was stopped before it deleted the old ones.
type copies struct {
	admitted map[rowName]int
	seen     map[generation]int
}

type generation struct {
	rowName
	edit string
}

// admit lets a shipped entry through once, and a foreign row as often as any one generation has it.
func (c copies) admit(it *item) bool {
	name, allowed := it.rowName, 1
	if it.foreign {
		name.number = hashOf(it.home, it.Line)
		c.seen[generation{name, it.edit}]++
		allowed = c.seen[generation{name, it.edit}]
	}
	if c.admitted[name] >= allowed {
		return false
	}
	c.admitted[name]++
	return true
}

var errCannotDelete = errors.New("the cluster does not allow deleting; start it with -delete.enable, and its storage nodes with -internaldelete.enable")

// remove deletes the rows of some places that pass a filter, and returns how many of them are still there.
func (c *Cluster) remove(ctx context.Context, places []string, filter string) (left int64, err error) {
	const longestDelete, attempts = 256 << 10, 2 // a row that was still in a node's buffer survives the first
	counted := pack(places, longestClause)
	for i := range counted {
		counted[i] = all(counted[i], filter)
	}
	if _, err := c.deleteTasks(ctx); err != nil {
		return 0, err
	}
	for range attempts {
		c.flush(ctx)
		for _, some := range pack(places, longestDelete) {
			if err := c.runDelete(ctx, all(some, filter)); err != nil {
				return 0, err
			}
		}
		if left, err = c.count(ctx, counted...); err != nil || left == 0 {
			break
		}
	}
	return left, err
}

type deleteTask struct {
	ID string `json:"task_id"`
}

func (c *Cluster) runDelete(ctx context.Context, filter string) error {
	task, err := askFor[deleteTask](ctx, c, "/delete/run_task", url.Values{"filter": {filter}})
	for pause, running := 100*time.Millisecond, true; err == nil && running; pause = min(pause+pause/4, 5*time.Second) {
		var tasks []deleteTask
		if err = sleep(ctx, pause); err == nil {
			tasks, err = c.deleteTasks(ctx)
		}
		running = slices.Contains(tasks, task)
	}
	return err
}

// deleteTasks lists the deletes that are under way, and so also finds out whether the cluster allows any.
func (c *Cluster) deleteTasks(ctx context.Context) ([]deleteTask, error) {
	tasks, err := askFor[[]deleteTask](ctx, c, "/delete/active_tasks", nil)
	if call, ok := errors.AsType[*callError](err); ok && (call.status/100 == 4 || strings.Contains(call.text, "delete.enable")) {
		return nil, fmt.Errorf("%w (%s)", errCannotDelete, call.text)
	}
	return tasks, err
}

func askFor[Answer any](ctx context.Context, c *Cluster, path string, form url.Values) (answer Answer, _ error) {
	body, err := c.call(ctx, path, form)
	if err != nil {
		return answer, err
	}
	defer body.Close()
	if err := json.NewDecoder(io.LimitReader(body, 64<<20)).Decode(&answer); err != nil {
		return answer, c.failure(ctx, 0, "the answer to "+path+" is unreadable: "+err.Error())
	}
	return answer, nil
}
