package check

import (
	"context"

	"phax.dev/phax/eval/dag"
	"phax.dev/phax/exec/guard"
	"phax.dev/phax/exec/repo/record"
	"phax.dev/phax/exec/run/state"
	"phax.dev/phax/exec/work"
)

// plannedFiles refuses work that deviates from its phase's files, if the config asks for that.
type plannedFiles struct{}

func (plannedFiles) Key(job *work.Job, key *record.Key) {
	if job.Config.FileReconciliation == dag.Fail {
		key.Add("file reconciliation", string(dag.Fail))
	}
}

func (plannedFiles) Judge(ctx context.Context, s *Subject) error {
	if s.Job.Config.FileReconciliation != dag.Fail {
		return nil
	}
	// A replay may find its change in the base already.
	if s.Outcome == state.Replayed && s.IsEmpty() {
		return nil
	}
	changes, err := s.Changes(ctx)
	if err != nil {
		return err
	}
	var reasons []string
	for _, d := range guard.Reconcile(s.Job.Phase.Files, changes) {
		reasons = append(reasons, d.String())
	}
	return refuseFor(reasons, "")
}
