// Command shardlog imports, explores and erases logs.
package main

import (
	"os"

	"github.com/shardlog/shardlog/cli"
)

func main() { os.Exit(cli.Main()) }
