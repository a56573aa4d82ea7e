package cli

import (
	"fmt"
	"io"
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"

	"github.com/shardlog/shardlog/engine"
)

// version is set by the linker in a release. Otherwise go build takes one from the tag or commit.
var version string

// versionJSON is what version --json prints.
type versionJSON struct {
	Version       string `json:"version"`
	FormatVersion int    `json:"formatVersion"`
	Go            string `json:"go"`
	Platform      string `json:"platform"`
}

func (a *app) versionCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "version",
		Short:   "Print the version, and that of the store format",
		Example: "  shardlog version --json",
		Args:    cobra.NoArgs,
		RunE:    func(*cobra.Command, []string) error { return a.printVersion() },
	}
}

func (a *app) printVersion() error {
	v := versionJSON{version, engine.FormatVersion, runtime.Version(), runtime.GOOS + "/" + runtime.GOARCH}
	if info, ok := debug.ReadBuildInfo(); ok && version == "" {
		v.Version = info.Main.Version
	}
	return a.report(v, nil, func(w io.Writer) {
		fmt.Fprintf(w, "shardlog %s (store format %d, %s, %s)\n", v.Version, v.FormatVersion, v.Go, v.Platform)
	})
}
