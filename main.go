// Command shardlog imports, explores and erases NDJSON logs.
package main

import (
	"os"

	"github.com/shardlog/shardlog/cli"
)

func main() { os.Exit(cli.Main()) }
