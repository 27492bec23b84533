package main

import (
	"phax.dev/phax/exec/engine"
	"phax.dev/phax/exec/fault"
	"phax.dev/phax/exec/state"
)

// afterRun does what the configuration asks for once a run has stopped, and returns
// why the run is not finished, if it is not. The run's lock is free.
func (a *app) afterRun(e *engine.Engine, run *state.Run) error {
	config := run.Spec.Config
	// The finished phases of a run that failed are paid for, and worth sharing too.
	if config.Records.AutoPush && a.ctx.Err() == nil {
		x, err := a.syncRecords(e, config)
		if err == nil {
			a.notef("records: pushed %d to %s", x.Pushed, x.Remote)
		}
		a.warn("records.autoPush", err, "phax records sync")
	}
	if stop := run.Stop(); stop != nil {
		return stop
	}
	return nil
}

// warn reports a failure that leaves the run as good as it was.
func (a *app) warn(setting string, err error, again string) {
	if err != nil {
		a.notef("warning: %s failed: %s\nNext: %s", setting, fault.From(err).Message, again)
	}
}
