package cli

import (
	"cmp"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/shardlog/shardlog/engine"
	"github.com/shardlog/shardlog/engine/remote"
)

func (a *app) serveCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "serve",
		Short: "Answer another machine's shardlog on standard input and output",
		Long: `This is what --store ssh://HOST runs on the host. It opens no port.

You write it yourself only as a forced command in authorized_keys. There --store
confines a key to one store, and --read-only lets it read but not erase.`,
		Example: `  restrict,command="shardlog serve --read-only --store /var/lib/shardlog" ssh-ed25519 AAAA...`,
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if isTerminal(a.stdin) {
				return usagef("serve talks to another shardlog, not to a terminal; there, use --store ssh://HOST")
			}
			usual, err := a.storeDir()
			if err != nil {
				return err
			}
			client := struct {
				io.Reader
				io.WriteCloser
			}{a.stdin, a.stdout}
			return remote.Serve(cmd.Context(), client, func(path, origin string) (*engine.Store, error) {
				if len(a.storeFlags) > 0 && path != "" && absolute(path) != absolute(usual) {
					return nil, fmt.Errorf("this login may use only the store at %s; leave the path out", usual)
				}
				return engine.Open(cmp.Or(path, usual), engine.Options{ReadOnly: a.readOnly, Origin: origin})
			})
		},
	}
}
