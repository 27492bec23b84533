package live

import (
	"context"
	"os"
	"os/exec"
	"strings"
	"sync"
	"syscall"
	"time"

	tea "charm.land/bubbletea/v2"
	"golang.org/x/sys/unix"

	"phax.dev/phax/cmd/internal/term"
)

// Options say where and how a board is shown.
type Options struct {
	Terminal *os.File
	// Watching means that another process drives the run, so leaving the view does not stop it.
	Watching bool
	// Passphrase means that signing a commit may ask for one on this terminal.
	// The view then reads no keys, and holds still while a commit is made.
	Passphrase bool
}

// Suits reports whether the view can be drawn on f.
func Suits(f *os.File) bool {
	ci := os.Getenv("CI")
	return os.Getenv("TERM") != "dumb" && (ci == "" || ci == "false" || ci == "0") && inForeground(f)
}

// inForeground reports whether f is a terminal that this process may take.
// A background job that tried would be stopped.
func inForeground(f *os.File) bool {
	group, err := unix.IoctlGetInt(int(f.Fd()), unix.TIOCGPGRP)
	return err == nil && group == syscall.Getpgrp()
}

// Show draws the board until stop is called, which restores the terminal and leaves nothing
// on it. The first frame waits a moment, so a short run never touches the terminal.
// stop waits for a person to close a trace, unless ctx is done.
func (b *Board) Show(ctx context.Context, options Options) (stop func()) {
	stopping, cancel := context.WithCancel(context.Background())
	m := &model{board: b, options: options, keyboard: inForeground(os.Stdin) && !options.Passphrase}
	var showing sync.WaitGroup
	showing.Go(func() {
		for {
			select {
			case <-stopping.Done():
				return
			case <-time.After(frameInterval):
			}
			if !inForeground(options.Terminal) {
				continue
			}
			if err := m.run(stopping); err != nil {
				b.Note("warning: the live view ended: " + err.Error())
				return
			}
			switch m.exit {
			case toTrace:
				m.trace(ctx)
			case suspended:
				_ = syscall.Kill(0, syscall.SIGTSTP)
			}
		}
	})
	return func() {
		cancel()
		showing.Wait()
	}
}

func (m *model) run(stopping context.Context) error {
	input := tea.WithInput(nil)
	if m.keyboard {
		input = tea.WithInput(os.Stdin)
	}
	m.exit = showing
	program := tea.NewProgram(m, input, tea.WithOutput(m.options.Terminal), tea.WithoutSignalHandler())
	defer context.AfterFunc(stopping, func() { program.Send(stopped) })()
	_, err := program.Run()
	return err
}

// trace lends the terminal to phax trace.
func (m *model) trace(ctx context.Context) {
	self, err := os.Executable()
	var stderr strings.Builder
	if err == nil {
		cmd := exec.CommandContext(ctx, self, "trace", "--live", "--", m.chosen.run, m.chosen.node)
		cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, m.options.Terminal, &stderr
		// Unlike a kill, this lets it restore the terminal.
		cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
		err = cmd.Run()
	}
	if err != nil && ctx.Err() == nil {
		m.complaint = term.Line(stderr.String() + " (" + err.Error() + ")")
	}
}
