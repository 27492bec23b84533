package cli

import (
	"context"
	"io"
	"os"
	"os/signal"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
	xterm "golang.org/x/term"

	"phax.dev/phax/exec/fault"
)

// lastWait is how long output that nobody reads may hold up a phax that was told to stop.
const lastWait = time.Second

// OutliveReaders lets the command go on whatever becomes of those who read its output.
// What a closed pipe cannot take is dropped, and what a full one cannot take yet waits for Flush.
func (env *Env) OutliveReaders() {
	// Were the signal ignored instead, gates and agents would inherit that.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	env.outbox = newOutbox()
}

// Writer returns what writes to Stdout or Stderr.
func (env *Env) Writer(file *os.File) io.Writer {
	// A library that is given a terminal can tell that it has colours.
	if env.outbox == nil || xterm.IsTerminal(int(file.Fd())) {
		return file
	}
	return env.outbox.writerTo(file)
}

// Flush waits for the output to be read, unless phax is told to stop.
// It returns the exit code, which is not 0 if a reader was left waiting for more.
func (env *Env) Flush(code int) int {
	if env.outbox == nil {
		return code
	}
	written := env.outbox.written()
	select {
	case <-written:
		return code
	case <-env.Ctx.Done():
	}
	select {
	case <-written:
		return code
	case <-time.After(lastWait):
		return int(fault.Interrupted)
	}
}

// ExitIfStuck has a signal end the command even while it waits to write to a full pipe.
func (env *Env) ExitIfStuck() {
	context.AfterFunc(env.Ctx, func() {
		for range time.Tick(lastWait) {
			if staysFull(env.Stdout) || staysFull(env.Stderr) {
				os.Exit(int(fault.Interrupted))
			}
		}
	})
}

// staysFull reports whether file is no terminal, and has no room for a while.
func staysFull(file *os.File) bool {
	if xterm.IsTerminal(int(file.Fd())) {
		return false
	}
	ready, err := unix.Poll([]unix.PollFd{{Fd: int32(file.Fd()), Events: unix.POLLOUT}}, int(lastWait.Milliseconds()))
	return err == nil && ready == 0
}
