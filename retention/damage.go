package retention

import "github.com/shardlog/shardlog/engine"

// damage gathers the shards and hosts that the steps of one job could not read, so that the job can go on.
type damage struct{ partial error }

// note keeps err if it comes with a usable result, and returns any other error.
func (d *damage) note(err error) error {
	if engine.Failed(err) {
		return err
	}
	d.partial = engine.JoinErrors(d.partial, err)
	return nil
}

func (d *damage) err() error { return d.partial }
