package cache_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"time"

	"github.com/shardlog/shardlog/engine/cache"
	"github.com/shardlog/shardlog/engine/internal/kv"
)

// A request and the lists that show it are invalidated together, so no reader sees one without the other.
func Example() {
	dir, err := os.MkdirTemp("", "store")
	if err != nil {
		log.Panic(err)
	}
	defer os.RemoveAll(dir)
	disk, err := kv.OpenDisk(dir) // with an open store, use store.Disk()
	if err != nil {
		log.Panic(err)
	}

	ctx, c := context.Background(), cache.Open(disk, time.Now)
	err = errors.Join(
		c.Set(ctx, "request:7", []byte("pending"), time.Hour),
		c.Set(ctx, "request:8", []byte("approved"), time.Hour),
		c.Set(ctx, "list:pending", []byte("7"), time.Minute),
		c.Invalidate(ctx, "request:7", "list:pending"),
	)
	if err != nil {
		log.Panic(err)
	}

	items, err := c.List("")
	if err != nil {
		log.Panic(err)
	}
	for _, item := range items {
		fmt.Printf("%s = %s\n", item.Key, item.Value)
	}
	// Output: request:8 = approved
}
