package run

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/sourcegraph/conc"

	"phax.dev/phax/cmd/internal/cli"
	"phax.dev/phax/cmd/internal/cli/inspect"
	"phax.dev/phax/exec/engine"
	"phax.dev/phax/exec/run/state"
	"phax.dev/phax/exec/run/status"
	"phax.dev/phax/exec/run/telemetry"
	"phax.dev/phax/exec/run/view"
)

// drive takes prepared runs to their ends, at once, and reports how each went.
// Its error is that of the first run that did not finish.
func drive(env *cli.Env, e *engine.Engine, runs []*engine.Run, asJSON bool) error {
	for _, run := range runs {
		done, err := equip(env, e, run)
		if err != nil {
			return err
		}
		defer done()
	}
	stopWatching := inspect.Watch(env, e, runs)
	defer stopWatching()
	errs := make([]error, len(runs))
	var driving conc.WaitGroup
	for i, run := range runs {
		driving.Go(func() { errs[i] = run.Drive(env.Ctx) })
	}
	driving.Wait()
	stopWatching()

	var reports []status.Run
	for i, run := range runs {
		run.Close()
		if run.State().State == state.Created {
			continue
		}
		if errs[i] == nil {
			errs[i] = afterRun(env, e, run.State())
		}
		if reports = append(reports, status.Of(view.Of(run.State()))); !asJSON {
			inspect.PrintRecap(env, run.State())
		}
	}
	if asJSON && len(reports) > 0 {
		if err := printOneOrMany(env, reports); err != nil {
			return err
		}
	}
	if len(runs) == 1 {
		return errs[0]
	}
	var first error
	for i, err := range errs {
		if err != nil {
			first = cmp.Or(first, error(cli.Reported(env.ExitCode(fmt.Errorf("%s: %w", runs[i].Spec().Name, err)))))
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

// equip gives a run its telemetry and its executor, and returns what ends them.
func equip(env *cli.Env, e *engine.Engine, run *engine.Run) (done func(), err error) {
	if env.Verbose {
		run.Telemetry = append(run.Telemetry, telemetry.Text(env.Stderr))
	}
	closeTrace := func() {}
	if env.Trace {
		dir := e.Store.RunDir(run.Spec().Name)
		mkdirErr := os.MkdirAll(dir, 0o700)
		file, openErr := os.OpenFile(filepath.Join(dir, "semantic.jsonl"), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
		if err := errors.Join(mkdirErr, openErr); err != nil {
			env.Notef("warning: --trace is off: %v", err)
		} else {
			run.Telemetry, closeTrace = append(run.Telemetry, telemetry.JSON(file)), func() { _ = file.Close() }
		}
	}
	disconnect, err := connect(env, e, run)
	if err != nil {
		closeTrace()
		return nil, err
	}
	return func() {
		disconnect()
		closeTrace()
	}, nil
}
