package engine

import (
	"slices"
	"sync"

	"phax.dev/phax/eval/dag"
	"phax.dev/phax/exec/host/outside"
	"phax.dev/phax/exec/repo/record"
	"phax.dev/phax/exec/run/state"
	"phax.dev/phax/exec/work"
)

// surroundingsOf returns what gives a job its Surroundings: a digest of the copied files and of the programs
// of its setup, then a dot, then a digest of the programs of its other checks. Each file is looked at once.
func surroundingsOf(machine *work.Machine, spec *state.Spec) func(*work.Job) string {
	var programs outside.Programs
	digest := func(commands []dag.Command) string {
		var prints []string
		for _, c := range commands {
			prints = append(prints, programs.Fingerprints(c.Argv, c.Env)...)
		}
		return work.DigestSet(prints)
	}
	ofSetup := sync.OnceValue(func() string {
		copies, _ := machine.Copies(spec.Config.Copy)
		ofCopies := outside.Secrets(machine.Repo.Root, copies, machine.Repo.Common)
		return record.Digest(ofCopies, digest(spec.Config.Commands.Setup))
	})
	return func(job *work.Job) string {
		commands := slices.Clone(spec.Config.Commands.Lock)
		for _, gate := range job.Gates() {
			commands = append(commands, gate.Command)
		}
		return ofSetup() + "." + digest(commands)
	}
}
