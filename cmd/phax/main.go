// Command phax runs plans of agent work as a build.
package main

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"slices"
	"syscall"

	"github.com/alecthomas/kong"

	"phax.dev/phax/cmd/internal/cli"
	"phax.dev/phax/cmd/internal/cli/setup"
	"phax.dev/phax/cmd/internal/contract"
	"phax.dev/phax/exec/fault"
)

func main() {
	stoppers := []os.Signal{os.Interrupt, syscall.SIGTERM}
	// Under nohup SIGHUP is ignored, and to listen for it would undo that.
	if !signal.Ignored(syscall.SIGHUP) {
		stoppers = append(stoppers, syscall.SIGHUP)
	}
	ctx, stop := signal.NotifyContext(context.Background(), stoppers...)
	env := &cli.Env{Ctx: ctx, Stdout: os.Stdout, Stderr: os.Stderr, Version: version}
	code := env.Flush(env.ExitCode(dispatch(env, os.Args[1:])))
	stop()
	os.Exit(code)
}

// dispatch runs the command that args name.
func dispatch(env *cli.Env, args []string) error {
	if len(args) == 0 {
		args = []string{"--help"}
	} else if args[0] == "help" {
		args = append(args[1:], "--help")
	}
	parser, flags := parserFor(args[0])
	parsed, err := parser.Parse(args)
	if err != nil {
		return fault.New(fault.Invalid, "%v", err).Then("%s --help", misusedCommand(err))
	}
	env.Verbose = flags.Verbose
	env.Trace = flags.Trace
	if slices.Contains(callAgents, contract.Path(parsed.Selected())) {
		env.OutliveReaders()
	} else {
		env.ExitIfStuck()
	}
	return parsed.Run(env, setup.Grammar(wholeGrammar))
}

// misusedCommand returns as much of the command as was parsed before err.
func misusedCommand(err error) string {
	wrong, ok := errors.AsType[*kong.ParseError](err)
	if !ok || wrong.Context == nil || wrong.Context.Selected() == nil {
		return "phax"
	}
	return contract.Path(wrong.Context.Selected())
}
