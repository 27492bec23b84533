// Command phax runs plans of agent work as a build.
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"github.com/alecthomas/kong"

	"phax.dev/phax/exec/fault"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	a := &app{ctx: ctx, stdout: os.Stdout, stderr: os.Stderr}
	code := a.exitCode(a.main(os.Args[1:]))
	stop()
	os.Exit(code)
}

func (a *app) main(args []string) error {
	var root cli
	parser := kong.Must(&root, parserOptions()...)
	if len(args) == 0 {
		args = []string{"--help"}
	}
	parsed, err := parser.Parse(args)
	if err != nil {
		return fault.New(fault.Invalid, "%v", err).Then("phax --help")
	}
	a.globals = root.globals
	return parsed.Run(a)
}
