package work

import (
	"phax.dev/phax/exec/repo/git"
	"phax.dev/phax/exec/repo/record"
	"phax.dev/phax/exec/run/state"
)

// Course is the cache's decision on a job.
type Course int

// The courses, from the cheapest.
const (
	// Reuse takes a record that passed the same checks on the same input.
	Reuse Course = iota
	// GoOn takes up unfinished work.
	GoOn
	// Replay applies the recorded change to the input, and checks it there.
	Replay
	// Anew makes the change from nothing.
	Anew
)

// Demand is what earlier work must meet to be of use to a job.
type Demand struct {
	// Checks is the key of the job's checks.
	Checks record.Key
	// Repeats says that making the change again is free, so that it is never carried to another input.
	Repeats bool
	// Original says that the change cannot be made again, so that it is kept as it first passed.
	Original bool
}

// Earlier is the work that git already holds for a job.
type Earlier struct {
	Demand
	// Latest is the definition's last record, and Usable says that no force has ruled it out.
	Latest *record.Record
	Usable bool
	// Exact is a record of that work which passed the job's checks on the job's input.
	Exact *record.Record
	// Unfinished is work to go on from.
	Unfinished *record.Checkpoint

	// outdated is a checkpoint that a later record or a force has overtaken.
	outdated *record.Checkpoint
}

// FindEarlier finds the records and the saved work of a job.
func FindEarlier(repo *git.Repo, job *Job, demand Demand) (Earlier, error) {
	latest, err := record.Find(repo, job.RecordName())
	if err != nil {
		return Earlier{}, err
	}
	saved, err := record.LoadCheckpoint(repo, job.CheckpointRef())
	if err != nil {
		return Earlier{}, err
	}
	meetsForce := func(token string) bool { return job.Node.Force == "" || token == job.Node.Force }
	e := Earlier{Demand: demand, Latest: latest, Usable: latest != nil && meetsForce(latest.Force)}
	if saved != nil && saved.After == e.latestID() && meetsForce(saved.Force) {
		e.Unfinished = saved
	} else {
		e.outdated = saved
	}
	if e.Usable && !job.Regate && !e.mustGoOn() {
		now := record.Situation{Input: job.Input(), Checks: demand.Checks, Surroundings: job.Surroundings}
		e.Exact, err = latest.Matching(repo, now)
	}
	return e, err
}

// mustGoOn reports whether the unfinished work holds what no record may take the place of:
// forced work, which has been paid for and is newer than any record, or a person's mend.
func (e Earlier) mustGoOn() bool {
	if e.Unfinished == nil {
		return false
	}
	return e.Unfinished.WorkID != e.Latest.WorkID || len(e.Unfinished.Repairs.Of(record.Mend)) > 0
}

// Course decides what is done with the earlier work, for a run and for its prediction alike.
func (e Earlier) Course() Course {
	switch {
	case e.Exact != nil:
		return Reuse
	case e.Unfinished != nil:
		return GoOn
	case e.Usable && !e.Repeats:
		return Replay
	}
	return Anew
}

// Outcome is what the job's record will say of that course.
func (e Earlier) Outcome() state.Outcome {
	switch e.Course() {
	case Reuse:
		return state.Cached
	case GoOn:
		return e.Unfinished.Outcome
	case Replay:
		return state.Replayed
	}
	return state.Ran
}

func (e Earlier) latestID() git.ID {
	if e.Latest == nil {
		return ""
	}
	return e.Latest.ID
}
