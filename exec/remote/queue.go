// Package remote has other machines do a run's jobs. A job and all that comes of it
// travel through a git remote; a Queue hands out only tickets that name them.
package remote

import (
	"context"
	"encoding/json"
	"time"

	"phax.dev/phax/eval/stored"
	"phax.dev/phax/exec/fault"
	"phax.dev/phax/exec/repo/git"
	"phax.dev/phax/exec/run/state"
)

// Format is the version of all that phax, its bridge and its workers exchange.
const Format = 1

// Queue gives tickets to workers, and gives them out again when a worker is lost.
type Queue interface {
	// Check fails unless a worker of this format is listening.
	Check(ctx context.Context) error
	// Start queues a ticket, in place of any that has its ID.
	Start(ctx context.Context, t Ticket) error
	// Follow passes on progress until the ticket is over or unknown. It returns why no
	// worker saw it through, if so; an error means that the ticket may still be live.
	Follow(ctx context.Context, id string, onProgress func(Progress)) (*fault.Error, error)
	// Cancel asks for a ticket's work to stop.
	Cancel(ctx context.Context, id string) error
}

// Ticket tells a worker where to find a job.
type Ticket struct {
	Format int    `json:"format"`
	ID     string `json:"id"`
	// Ref is the job's ref on the remote, and Job the commit that it starts at.
	Ref string `json:"ref"`
	Job git.ID `json:"job"`
	// Rank is the length of the chain of phases that waits for the job.
	Rank int `json:"rank"`
	// HeartbeatTimeout is the silence after which a worker counts as lost.
	HeartbeatTimeout time.Duration `json:"heartbeatTimeout"`
}

// check holds a ticket that came through the queue to its schema.
func (t Ticket) check() error {
	if err := checkAs(stored.Ticket, t); err != nil {
		return fault.New(fault.Damaged, "the ticket %q is damaged: %v", t.ID, err)
	}
	return nil
}

// checkAs judges a value that a queue has decoded already.
func checkAs[T Ticket | Progress](format *stored.Format, value T) error {
	text, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return format.Check(text)
}

// Progress is the present state of a ticket. Each replaces the last, so some may be missed.
type Progress struct {
	// Report is the last commit that the worker has pushed.
	Report git.ID `json:"report,omitempty"`
	// Events are the first few that no report holds yet, and Call is the news since them.
	Events Batch                `json:"events,omitzero"`
	Call   state.CallProgressed `json:"call,omitzero"`
	// Waiting says why no worker is at work on it, and Warning what may come to stop it.
	Waiting string `json:"waiting,omitempty"`
	Warning string `json:"warning,omitempty"`
}

// NoWorkerYet is what a job is Waiting for until its first attempt.
const NoWorkerYet = "waiting for a worker"

// Batch is a part of one attempt's events. They are numbered so that each counts once,
// whether it comes by a heartbeat, by a report or by both.
type Batch struct {
	Attempt string         `json:"attempt"`
	First   int            `json:"first"`
	Signals []state.Signal `json:"signals,omitempty"`
}

func (b Batch) end() int { return b.First + len(b.Signals) }

const installOneRelease = "install one release of phax and phax-temporal everywhere"

// CheckFormat refuses to work with a program of another format.
func CheckFormat(who string, theirs, ours int) error {
	if theirs == ours {
		return nil
	}
	return fault.New(fault.Preflight, "%s has format version %d, and this run needs %d: %s",
		who, theirs, ours, installOneRelease)
}
