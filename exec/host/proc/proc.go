// Package proc runs a process under supervision: it is bounded in time, and nothing
// that it started outlives the call or phax.
package proc

import (
	"cmp"
	"context"
	"errors"
	"io"
	"syscall"
	"time"
)

// Spec describes a process.
type Spec struct {
	Argv []string
	Dir  string
	// Env is the complete environment. Of two values for a name, the later wins.
	Env   []string
	Stdin io.Reader
	// Stdout and Stderr share one pipe, which keeps their order, if they are the same writer.
	Stdout, Stderr io.Writer
	// Timeout bounds the whole run and Idle a silence; zero for no bound. Time in which phax is suspended
	// counts for neither.
	Timeout, Idle time.Duration
	// Done is closed when the process has said all. It then gets a short grace.
	Done <-chan struct{}
	// Owner is a worktree's path. It marks the whole process tree, for Sweep.
	Owner string
	// Start, if set, starts the process in a sandbox.
	Start Starter
	// Scratch are folders to remove once the tree is gone or has failed to start, even if phax is killed.
	Scratch []string
}

// Exit is how a process ended.
type Exit struct {
	// Code is the exit status, or 128 plus the signal. It is never zero after a
	// timeout or a silence, and always zero for a process that lingered.
	Code   int
	Reason Reason
}

// Reason says who ended a process, and why.
type Reason int

// The reasons.
const (
	Exited Reason = iota
	TimedOut
	Idle
	// Lingered means that the process was still there a grace after Spec.Done.
	Lingered
)

const (
	doneGrace = 2 * time.Second
	// flushGrace is for a child, such as tee, that still writes when its parent has exited.
	flushGrace = 250 * time.Millisecond
	// termGrace is the time from SIGTERM to SIGKILL, in which agent CLIs tidy up.
	termGrace = time.Second
)

// Run runs a process to its end, and then ends all that it started. It fails if the
// process cannot start, if a writer fails, or with ctx.Err() if ctx is cancelled.
func Run(ctx context.Context, spec Spec) (Exit, error) {
	defer Discard(spec.Scratch)
	if err := ctx.Err(); err != nil {
		return Exit{}, err
	}
	id := NewMark(spec.Owner)
	if err := guard.watch(id, spec.Scratch); err != nil {
		return Exit{}, err
	}
	defer guard.forget(id)
	streams, err := connect(spec)
	if err != nil {
		return Exit{}, err
	}
	start := spec.Start
	if start == nil {
		start = Start
	}
	began := time.Now()
	p, err := start(Launch{Argv: spec.Argv, Dir: spec.Dir, Env: spec.Env, Mark: id}, streams.stdio)
	streams.started()
	if err != nil {
		_ = streams.close() // nothing was written
		return Exit{}, err
	}
	guard.addSession(id, p.PID)
	code := 0
	exited := make(chan struct{})
	go func() {
		code = <-p.Exited
		close(exited)
	}()
	reason, stopErr := supervise(ctx, spec, streams, exited)
	all := tree{has: func(m Mark) bool { return m == id }, leader: p.PID, began: began}
	if err := all.end(termGrace); err != nil {
		return Exit{}, errors.Join(stopErr, err, streams.close())
	}
	<-exited
	writeErr := streams.close()
	return exitOf(code, reason), cmp.Or(stopErr, writeErr)
}

// supervise returns when the process has exited or must be stopped.
func supervise(ctx context.Context, spec Spec, streams *streams, exited <-chan struct{}) (Reason, error) {
	beats := time.Tick(beat)
	done := spec.Done
	var grace <-chan time.Time
	for {
		select {
		case <-exited:
			select {
			case <-streams.drained:
			case <-time.After(flushGrace):
			}
			return Exited, nil
		case <-ctx.Done():
			return Exited, ctx.Err()
		case <-streams.failed.Done():
			return Exited, nil // closing the streams gives the cause
		case <-beats:
			if spec.Timeout > 0 && streams.awake.read() >= spec.Timeout {
				return TimedOut, nil
			}
			if spec.Idle > 0 && streams.silence() >= spec.Idle {
				return Idle, nil
			}
		case <-done:
			// The process has given its result, so from here on only the grace counts.
			done = nil
			beats = nil
			grace = time.After(doneGrace)
		case <-grace:
			return Lingered, nil
		}
	}
}

func exitOf(code int, reason Reason) Exit {
	switch {
	case reason == Lingered:
		code = 0
	case reason != Exited && code == 0:
		// A gate that answers SIGTERM with exit 0 has not passed.
		code = 128 + int(syscall.SIGTERM)
	}
	return Exit{Code: code, Reason: reason}
}
