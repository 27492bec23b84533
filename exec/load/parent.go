package load

import (
	"bytes"
	"context"
	"encoding/gob"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"syscall"

	"phax.dev/phax/eval/diag"
	"phax.dev/phax/exec/host/proc"
)

// request is what a child is asked.
type request struct {
	Job job
	// Unbounded are the files to blame for a breach of Limits.
	Unbounded []string
	Limits    limits
}

// reply is what a child writes to its stdout.
type reply struct {
	Answer answer
	Errors diag.List
}

// blame returns a finding about the files that could run away. why is the rest of a sentence about them.
func (r request) blame(why error) diag.List {
	var names []string
	for _, path := range r.Unbounded {
		names = append(names, diag.Short(path))
	}
	subject := strings.Join(append([]string{"the file"}, names[1:]...), " or ")
	var found diag.List
	found.Errorf(diag.Pos{File: names[0]}, "%s %v", subject, why)
	return found
}

// inChild has another process of this program answer a request.
func inChild(ctx context.Context, r request) (answer, error) {
	// A child can be too busy to keep its own time.
	timed, cancel := proc.WithTimeout(ctx, r.Limits.Time)
	defer cancel()
	out, state, err := runChild(timed, r)
	file := diag.Short(r.Unbounded[0])
	switch {
	case ctx.Err() != nil:
		return answer{}, ctx.Err()
	case timed.Err() != nil:
		return answer{}, r.blame(r.Limits.overTime())
	case err != nil:
		return answer{}, fmt.Errorf("cannot start a process to evaluate %s: %w", file, err)
	case outOfMemory(state):
		return answer{}, r.blame(r.Limits.overMemory())
	}
	var got reply
	if err := gob.NewDecoder(out).Decode(&got); err != nil {
		return answer{}, fmt.Errorf("the process that evaluated %s gave no answer (%v)", file, state)
	}
	if got.Errors != nil {
		return answer{}, got.Errors
	}
	return got.Answer, nil
}

// runChild returns the child's stdout, and how it ended. Its stderr could only hold Go's trace, and is dropped.
func runChild(ctx context.Context, r request) (*bytes.Buffer, *os.ProcessState, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, nil, err
	}
	childEnd, parentEnd, err := os.Pipe()
	if err != nil {
		return nil, nil, err
	}
	defer func() { _ = parentEnd.Close() }()
	var out bytes.Buffer
	cmd := exec.CommandContext(ctx, self)
	cmd.Args[0] = childName
	// The plan may be /dev/stdin, so the request goes through a pipe of its own.
	cmd.Stdin = os.Stdin
	cmd.ExtraFiles = []*os.File{childEnd}
	cmd.Stdout = &out
	// Ctrl-C must reach the parent alone, or the child's end could pass for a crash.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	err = cmd.Start()
	_ = childEnd.Close()
	if err != nil {
		return nil, nil, err
	}
	// A child that gets no whole request gives no answer.
	if err := gob.NewEncoder(parentEnd).Encode(r); err != nil {
		_ = parentEnd.Close()
	}
	_ = cmd.Wait() // the status is in cmd.ProcessState
	return &out, cmd.ProcessState, nil
}

// outOfMemory reports whether Go's runtime or the kernel ended a child, as they do
// when one step asks for more than there is. A child recovers from any panic.
func outOfMemory(state *os.ProcessState) bool {
	const runtimeFailure = 2
	status := state.Sys().(syscall.WaitStatus)
	return state.ExitCode() == runtimeFailure || status.Signal() == syscall.SIGKILL
}
