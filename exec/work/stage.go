package work

// Stage is what has to be done to a work next. It is not stored: a checkpoint shows which stages are still due.
type Stage int

// The stages, in order.
const (
	// Calling sees an agent call through that an earlier try began.
	Calling Stage = iota
	// Merging resolves the conflicts that git left.
	Merging
	// Making makes the change.
	Making
	// Restoring applies the mends that people have made to earlier work.
	Restoring
	// Reporting accounts for the change.
	Reporting
	// Checking holds the change to its checks, and mends it until it passes.
	Checking
	// Passed work is ready for its record.
	Passed
)

// Stage returns the first stage that is due.
func (w *Work) Stage() Stage {
	stage := w.stage
	for !w.isDue(stage) {
		stage++
	}
	return stage
}

// Finish notes that a stage is done. No stage up to it comes again in this try.
func (w *Work) Finish(stage Stage) { w.stage = stage + 1 }

func (w *Work) isDue(stage Stage) bool {
	switch stage {
	case Calling:
		return w.Call != nil
	case Merging:
		return len(w.Conflicts) > 0
	case Making:
		return w.BeforeFixes == ""
	}
	return true
}
