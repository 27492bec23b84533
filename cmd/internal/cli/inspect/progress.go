package inspect

import (
	"os"
	"sync"

	"phax.dev/phax/cmd/internal/cli"
	"phax.dev/phax/cmd/internal/live"
	"phax.dev/phax/exec/engine"
	"phax.dev/phax/exec/run/state"
)

// Watch shows the runs' progress on stderr until stop is called, which may be more than once.
func Watch(env *cli.Env, e *engine.Engine, runs []*engine.Driver) (stop func()) {
	if env.Verbose || !live.Suits(env.Stderr) {
		for _, run := range runs {
			prefix := ""
			if len(runs) > 1 {
				prefix = run.Spec().Name + "/"
			}
			run.Observe = progressLines(env, prefix)
		}
		return func() {}
	}
	board := live.NewBoard(e.Store)
	for _, run := range runs {
		run.Observe = board.Add()
	}
	notify := e.Notify
	e.Notify = board.Note
	// Preflight has read the settings already, and reported a failure to.
	settings, _ := e.Repo.Config()
	mayAskPassphrase := settings.Bool("commit.gpgsign") && os.Getenv("GPG_TTY") != ""
	hide := board.Show(env.Ctx, live.Options{Terminal: env.Stderr, Passphrase: mayAskPassphrase})
	return sync.OnceFunc(func() {
		// A person may go on reading a trace, which must not keep the runs locked.
		for _, run := range runs {
			run.Close()
		}
		hide()
		e.Notify = notify
		for _, note := range board.Notes() {
			notify(note)
		}
	})
}

func progressLines(env *cli.Env, prefix string) engine.Observer {
	return func(run *state.Run, sig state.Signal, t state.Transition) {
		if line := live.Line(run, sig, t); line != "" {
			env.Notef("%s%s", prefix, line)
		}
	}
}
