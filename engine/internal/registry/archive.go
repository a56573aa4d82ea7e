package registry

import (
	"fmt"
	"slices"
	"strings"

	"github.com/shardlog/shardlog/engine/internal/kv"
	"github.com/shardlog/shardlog/engine/wire"
)

// Every commit rewrites the registry, and a follower commits about once a second. So the records of
// sealed shards move, once there are many, to the archive: a database that the registry names.
// It is rewritten only when many more have come, or one of its shards goes.
const (
	archiveRoot = "archive"
	// mostLiveShards is how many sealed shards the registry itself lists.
	mostLiveShards = 48
)

// archiveDir returns where the archive is in its store, or "" when there is none.
func (s *State) archiveDir() string {
	if s.archive == "" {
		return ""
	}
	return archiveRoot + "/" + s.archive
}

// readArchive adds the archive's parts to the state.
func (s *State) readArchive(disk *kv.Disk) error {
	table, err := disk.Open(s.archiveDir())
	if err != nil {
		return err
	}
	defer table.Close()
	live, sound, named := len(s.Parts), true, false
	err = table.Scan("", func(key string, value []byte) bool {
		if name, isRegistry := strings.CutPrefix(key, registryPrefix); isRegistry {
			r := wire.NewReader(value)
			s.readRegistry(name, r)
			sound = r.Err() == nil
		}
		named = named || key == selfKey && string(value) == s.archiveDir()
		return sound
	})
	if err == nil && (!sound || !named) {
		err = fmt.Errorf("%w: it is not the archive that the registry names", kv.ErrDamaged)
	}
	s.size += table.Size()
	s.setArchived(s.Parts[live:])
	return err
}

func (s *State) setArchived(parts []Part) {
	s.archived = make(map[string]bool, len(parts))
	for i := range parts {
		s.archived[parts[i].ID] = true
	}
}

// writeArchive writes the next archive, if the state calls for one.
func (s *State) writeArchive(t *Txn) error {
	sealed, kept := 0, 0
	for i := range s.Parts {
		if !s.Parts[i].Active {
			sealed++
		}
		if s.archived[s.Parts[i].ID] {
			kept++
		}
	}
	if kept == len(s.archived) && sealed-kept <= mostLiveShards {
		return nil
	}
	if s.archive, s.archived = "", nil; sealed <= mostLiveShards {
		return nil
	}
	s.sortParts()
	parts := slices.DeleteFunc(slices.Clone(s.Parts), func(p Part) bool { return p.Active })
	s.archive = NewID()
	s.setArchived(parts)
	_, err := t.create(s.archiveDir(), append(registryPairs(parts), kv.Pair{Key: selfKey, Value: []byte(s.archiveDir())}))
	return err
}
