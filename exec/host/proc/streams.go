package proc

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"reflect"
	"sync"
	"sync/atomic"
	"time"
)

const (
	// Once the tree is gone, only what the pipe holds is left to read. These bound the
	// reading if the pipe was handed to a process outside the tree, such as a daemon.
	lastReadWait = 50 * time.Millisecond
	lastReads    = 20
)

type buffer [64 << 10]byte

var buffers = sync.Pool{New: func() any { return new(buffer) }}

// streams moves a process's input and output. It owns the pipes, since os/exec would
// wait for every holder of them.
type streams struct {
	// stdio is what the process gets.
	stdio        Stdio
	ours, theirs []*os.File
	copiers      sync.WaitGroup
	// drained is closed when all output has been read.
	drained chan struct{}
	// failed is cancelled with a writer's error.
	failed  context.Context
	fail    context.CancelCauseFunc
	awake   *stopwatch
	heard   atomic.Int64 // when output last came, by that stopwatch
	closing atomic.Bool
}

func connect(spec Spec) (*streams, error) {
	s := &streams{drained: make(chan struct{}), awake: startStopwatch()}
	s.failed, s.fail = context.WithCancelCause(context.Background())
	var inErr, outErr, errErr error
	s.stdio[0], inErr = s.input(spec.Stdin)
	s.stdio[1], outErr = s.output(spec.Stdout)
	s.stdio[2] = s.stdio[1]
	if !same(spec.Stdout, spec.Stderr) {
		s.stdio[2], errErr = s.output(spec.Stderr)
	}
	go func() {
		s.copiers.Wait()
		close(s.drained)
	}()
	if err := errors.Join(inErr, outErr, errErr); err != nil {
		s.started()
		return nil, errors.Join(err, s.close())
	}
	return s, nil
}

func same(a, b io.Writer) bool {
	return a == nil && b == nil || a != nil && reflect.ValueOf(a).Comparable() && a == b
}

func (s *streams) input(from io.Reader) (*os.File, error) {
	if from == nil {
		return nil, nil
	}
	r, w, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	s.ours = append(s.ours, w)
	s.theirs = append(s.theirs, r)
	go func() {
		_, _ = io.Copy(w, from) // a process need not read its input
		_ = w.Close()
	}()
	return r, nil
}

func (s *streams) output(to io.Writer) (*os.File, error) {
	if to == nil {
		to = io.Discard // it still counts as a sign of life
	}
	r, w, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	s.ours = append(s.ours, r)
	s.theirs = append(s.theirs, w)
	s.copiers.Go(func() { s.copy(to, r) })
	return w, nil
}

func (s *streams) copy(to io.Writer, from *os.File) {
	buf := buffers.Get().(*buffer)
	defer buffers.Put(buf)
	for left := lastReads; left > 0; {
		last := s.closing.Load()
		if last {
			left--
			_ = from.SetReadDeadline(time.Now().Add(lastReadWait))
		}
		n, err := from.Read(buf[:])
		if n > 0 {
			s.heard.Store(int64(s.awake.read()))
			if _, err := to.Write(buf[:n]); err != nil {
				s.fail(fmt.Errorf("cannot keep the output: %w", err))
				to = io.Discard
			}
		}
		if err != nil && (last || !errors.Is(err, os.ErrDeadlineExceeded)) {
			return
		}
	}
}

func (s *streams) silence() time.Duration {
	return s.awake.read() - time.Duration(s.heard.Load())
}

// started lets go of the ends that the process now holds.
func (s *streams) started() {
	for _, f := range s.theirs {
		_ = f.Close()
	}
}

// close reads what is left and returns the first error of a writer.
func (s *streams) close() error {
	s.closing.Store(true)
	for _, f := range s.ours {
		_ = f.SetDeadline(time.Now().Add(lastReadWait)) // wakes a blocked read or write
	}
	<-s.drained
	for _, f := range s.ours {
		_ = f.Close()
	}
	return context.Cause(s.failed)
}
