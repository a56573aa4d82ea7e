package cli

import (
	"github.com/spf13/cobra"

	"github.com/shardlog/shardlog/retention"
)

func (a *app) redactCommand() *cobra.Command {
	var c consent
	var from string
	cmd := &cobra.Command{
		Use:   "redact [TEXT...]",
		Short: "Take a leaked secret out of every entry, and keep the entries",
		Long: `Replace each TEXT by the word redacted, in values and in keys, in any letter case, under JSON,
URL and HTML escapes, and in base64 and hexadecimal. The entries stay, valid and otherwise as they
were, and arrive redacted if they are imported again. Use --from, so that the secret
does not end up in your shell's history.

It shows its plan, asks, and leaves a receipt, as delete does. With --json: {redacted, dryRun, months, receipt}.`,
		Example: `  shardlog redact --from leaked-keys.txt --reference SEC-31
  shardlog redact 'key_Ab3/x+Yz9==' --dry-run`,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, args []string) error {
			request := retention.Request{Action: retention.Redact}
			for _, arg := range args {
				request.Secrets = append(request.Secrets, unshield(arg))
			}
			if from != "" {
				listed, err := a.readList("--from", from)
				if err != nil {
					return err
				}
				request.Secrets = append(request.Secrets, listed...)
			}
			return a.runErase(cmd.Context(), request, c)
		},
	}
	cmd.Flags().Var((*singleFlag)(&from), "from", "the texts in `FILE`, one to a line; - is standard input")
	c.addFlags(cmd)
	return cmd
}
