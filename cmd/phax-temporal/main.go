// Command phax-temporal runs phax's phases on other machines, through Temporal.
package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/alecthomas/kong"

	"phax.dev/phax/cmd/internal/term"
	"phax.dev/phax/exec/fault"
	"phax.dev/phax/exec/remote"
)

// version is set by the linker in a release.
var version = "dev"

type cli struct {
	Worker  workerCmd        `cmd:"" help:"Do the phases of one repository's runs, as they come."`
	Bridge  bridgeCmd        `cmd:"" hidden:"" help:"Pass phax's requests on stdin to Temporal. phax starts this itself."`
	Version kong.VersionFlag `help:"Print the version."`
}

func main() {
	ctx, stopCatching := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	// A second signal ends the program at once.
	context.AfterFunc(ctx, stopCatching)
	if err := run(ctx, os.Args[1:]); err != nil {
		stop := fault.From(err)
		text := remote.Program + ": " + stop.Message + "\n"
		if stop.Detail != "" {
			text += term.Indent(stop.Detail, "  | ") + "\n"
		}
		if stop.Next != "" {
			text += "Next: " + stop.Next + "\n"
		}
		fmt.Fprint(os.Stderr, term.Text(text))
		os.Exit(int(stop.Kind))
	}
}

func run(ctx context.Context, args []string) error {
	parser := kong.Must(new(cli),
		kong.Name(remote.Program),
		kong.Description("Runs phax's phases on other machines, through Temporal."),
		kong.Vars{"version": fmt.Sprintf("%s %s (format %d)", remote.Program, version, remote.Format)},
		kong.BindTo(ctx, (*context.Context)(nil)),
		kong.ConfigureHelp(kong.HelpOptions{Compact: true}),
	)
	if len(args) == 0 {
		args = []string{"--help"}
	}
	parsed, err := parser.Parse(args)
	if err != nil {
		return fault.New(fault.Invalid, "%v", err).Then("%s --help", remote.Program)
	}
	return parsed.Run()
}
