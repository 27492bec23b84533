package remote

import (
	"bytes"
	"encoding/json"
	"os"
	"slices"
	"strings"

	"phax.dev/phax/eval/dag"
	"phax.dev/phax/exec/fault"
	"phax.dev/phax/exec/host/secret"
	"phax.dev/phax/exec/repo/record"
	"phax.dev/phax/exec/work"
)

// standInPrefix starts the value that a secret variable has while its job travels.
const standInPrefix = "[withheld:"

// standIn returns what travels in the place of a VAR=x word. The digest lets a worker tell that it has the same
// value, as the cache keys need, and keeps a job from asking for a variable whose value its sender does not know.
func standIn(job *work.Job, word string) string {
	name, _, _ := strings.Cut(word, "=")
	return name + "=" + standInPrefix + record.Digest(job.Run, job.Node.ID, word) + "]"
}

// withhold returns a copy of job with stand-ins for the given VAR=x words.
func withhold(job work.Job, private []string) (work.Job, error) {
	if len(private) == 0 {
		return job, nil
	}
	masker := secret.OfAssignments(private)
	job.Needs = slices.Clone(job.Needs)
	for i, need := range job.Needs {
		job.Needs[i].Intent = masker.String(need.Intent)
	}
	var swaps []swap
	for _, word := range private {
		swaps = append(swaps, swap{from: word, to: standIn(&job, word)})
	}
	return swapWords(job, swaps)
}

// supply puts the worker's own values in the place of a job's stand-ins, and returns those VAR=x words.
func (w *Worker) supply(job *work.Job) (private []string, err error) {
	private, missing, err := restore(job, append(work.Assignments(dag.Plan{}, w.Config), os.Environ()...))
	if len(missing) > 0 {
		return nil, fault.New(fault.Preflight, "a command sets %s to a secret, which does not travel, and the "+
			"worker does not have that value: start the workers with the same %[1]s in their environment", missing[0])
	}
	return private, err
}

// restore undoes withhold with the VAR=x words in own. It returns those that it used, and the names of any it lacks.
func restore(job *work.Job, own []string) (used, missing []string, err error) {
	var swaps []swap
	for _, word := range assignmentsOf(job) {
		name, value, _ := strings.Cut(word, "=")
		if !strings.HasPrefix(value, standInPrefix) {
			continue
		}
		i := slices.IndexFunc(own, func(candidate string) bool { return standIn(job, candidate) == word })
		if i < 0 {
			missing = append(missing, name)
			continue
		}
		swaps = append(swaps, swap{from: word, to: own[i]})
		used = append(used, own[i])
	}
	if len(swaps) > 0 {
		*job, err = swapWords(*job, swaps)
	}
	return used, missing, err
}

func assignmentsOf(job *work.Job) []string {
	plan := job.Plan
	plan.Phases = []dag.Phase{job.Phase}
	return work.Assignments(plan, job.Config)
}

type swap struct{ from, to string }

// swapWords goes through JSON, which reaches every command and leaves the run's own untouched.
func swapWords(job work.Job, swaps []swap) (work.Job, error) {
	text, err := json.Marshal(job)
	if err != nil {
		return job, err
	}
	for _, s := range swaps {
		from, _ := json.Marshal(s.from) // a string always encodes
		to, _ := json.Marshal(s.to)
		text = bytes.ReplaceAll(text, from, to)
	}
	var swapped work.Job
	err = json.Unmarshal(text, &swapped)
	return swapped, err
}
