package run

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/sourcegraph/conc"

	"phax.dev/phax/cmd/internal/cli"
	"phax.dev/phax/cmd/internal/cli/inspect"
	"phax.dev/phax/exec/action/executor"
	"phax.dev/phax/exec/engine"
	"phax.dev/phax/exec/run/state"
	"phax.dev/phax/exec/run/status"
	"phax.dev/phax/exec/run/telemetry"
	"phax.dev/phax/exec/run/view"
)

// drive takes prepared runs to their ends, at once, and reports how each went.
// Its error is that of the first run that did not finish.
func drive(env *cli.Env, e *engine.Engine, runs []*engine.Driver, asJSON bool) error {
	for _, run := range runs {
		closeTelemetry := addTelemetry(env, e, run)
		defer closeTelemetry()
		disconnect, err := executor.Connect(env.Ctx, e, run, env.Note)
		if err != nil {
			return err
		}
		defer disconnect()
	}
	errs := driveWatched(env, e, runs)

	var reports []status.Run
	for i, run := range runs {
		run.Close()
		if run.State().State == state.Created {
			continue
		}
		if errs[i] == nil {
			errs[i] = afterRun(env, e, run)
		}
		if asJSON {
			reports = append(reports, status.Of(view.Of(run.State())))
		} else {
			inspect.PrintRecap(env, run.State())
		}
	}
	if len(reports) > 0 {
		if err := printOneOrMany(env, reports); err != nil {
			return err
		}
	}
	if len(runs) == 1 {
		return errs[0]
	}
	return reportEach(env, runs, errs)
}

// driveWatched shows the runs' progress while it drives them, and returns the error of each.
func driveWatched(env *cli.Env, e *engine.Engine, runs []*engine.Driver) []error {
	stopWatching := inspect.Watch(env, e, runs)
	defer stopWatching()
	errs := make([]error, len(runs))
	var driving conc.WaitGroup
	for i, run := range runs {
		driving.Go(func() { errs[i] = run.Drive(env.Ctx) })
	}
	driving.Wait()
	return errs
}

// reportEach prints the error of each run under its name, and ends with the exit code of the first.
func reportEach(env *cli.Env, runs []*engine.Driver, errs []error) error {
	var first error
	for i, err := range errs {
		if err == nil {
			continue
		}
		code := env.ExitCode(fmt.Errorf("%s: %w", runs[i].Spec().Name, err))
		if first == nil {
			first = cli.Reported(code)
		}
	}
	return first
}

// printOneOrMany prints the JSON of one plan as it is, and that of several as an array.
func printOneOrMany[T any](env *cli.Env, values []T) error {
	if len(values) == 1 {
		return cli.PrintJSON(env, values[0])
	}
	return cli.PrintJSON(env, values)
}

// addTelemetry gives a run the sinks that --verbose and --trace ask for, and returns what closes them.
func addTelemetry(env *cli.Env, e *engine.Engine, run *engine.Driver) (done func()) {
	if env.Verbose {
		run.Telemetry = append(run.Telemetry, telemetry.Text(env.Writer(env.Stderr)))
	}
	if !env.Trace {
		return func() {}
	}
	dir := e.Store.RunDir(run.Spec().Name)
	mkdirErr := os.MkdirAll(dir, 0o700)
	file, openErr := os.OpenFile(filepath.Join(dir, "semantic.jsonl"), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err := errors.Join(mkdirErr, openErr); err != nil {
		env.Notef("warning: --trace is off: %v", err)
		return func() {}
	}
	run.Telemetry = append(run.Telemetry, telemetry.JSON(file))
	return func() { _ = file.Close() }
}
