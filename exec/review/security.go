package review

import (
	"path/filepath"

	"phax.dev/phax/eval/dag"
	"phax.dev/phax/eval/stored"
	"phax.dev/phax/exec/repo/git"
	"phax.dev/phax/exec/repo/record"
	"phax.dev/phax/exec/run/state"
	"phax.dev/phax/exec/work"
)

// Security is what held a phase. A replay may be gated in another mode than the work was done in.
type Security struct {
	Work  dag.Mode `json:"work"`
	Gates dag.Mode `json:"gates"`
	// Gaps are what was left open, if the phase was done on this machine.
	Gaps []string `json:"gaps,omitempty"`
}

func securityOf(repo *git.Repo, rec *record.Record, dir string) (Security, error) {
	s := Security{Gates: modeOf(rec)}
	history, err := rec.History(repo)
	for _, earlier := range history {
		if earlier.WorkID != rec.WorkID {
			break
		}
		s.Work = modeOf(earlier)
		if earlier.Outcome == state.Ran {
			break
		}
	}
	// The node's folder says what was enforced on this machine, which may have been in another mode.
	enforced := readStored[work.Security](stored.SecurityReport, filepath.Join(dir, work.SecurityName))
	if enforced.Mode == s.Gates {
		s.Gaps = enforced.Commands.Gaps
		if enforced.Agent != nil {
			s.Gaps = append(s.Gaps, enforced.Agent.Gaps...)
		}
	}
	return s, err
}

func modeOf(rec *record.Record) dag.Mode {
	for _, line := range rec.Checks {
		if line.Name == "security mode" {
			return dag.Mode(line.Value)
		}
	}
	return ""
}
