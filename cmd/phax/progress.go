package main

import (
	"os"
	"sync"

	"phax.dev/phax/cmd/internal/live"
	"phax.dev/phax/exec/engine"
	"phax.dev/phax/exec/run/state"
)

// watch shows the runs' progress on stderr until stop is called, which may be more than once.
func (a *app) watch(e *engine.Engine, runs []*engine.Run) (stop func()) {
	if a.Verbose || !live.Suits(a.stderr) {
		for _, run := range runs {
			prefix := ""
			if len(runs) > 1 {
				prefix = run.Spec().Name + "/"
			}
			run.Observe = a.progressLines(prefix)
		}
		return func() {}
	}
	board, notify := live.NewBoard(e.Store), e.Notify
	for _, run := range runs {
		run.Observe = board.Add()
	}
	e.Notify = board.Note
	// Preflight has read the settings already, and reported a failure to.
	settings, _ := e.Repo.Config()
	hide := board.Show(a.ctx, live.Options{Terminal: a.stderr, Passphrase: settings.Bool("commit.gpgsign") && os.Getenv("GPG_TTY") != ""})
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

func (a *app) progressLines(prefix string) engine.Observer {
	return func(run *state.Run, sig state.Signal, t state.Transition) {
		if line := live.Line(run, sig, t); line != "" {
			a.notef("%s%s", prefix, line)
		}
	}
}
