package git

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"strings"
	"sync"

	"phax.dev/phax/exec/host/proc"
)

// batch is a git process that answers one request after another, which costs a
// tenth of starting git each time. It starts on first use, and again after an error.
type batch struct {
	repo *Repo
	args []string

	mu     sync.Mutex
	cmd    *exec.Cmd
	in     io.WriteCloser
	out    *bufio.Reader
	stderr *proc.Excerpt
	// scratch is a nameless file that git reads as scratchPath.
	scratch *os.File
}

const scratchPath = "/dev/fd/3"

func (b *batch) setUp(repo *Repo, args ...string) { b.repo, b.args = repo, args }

// talk runs one exchange with the process.
func (b *batch) talk(exchange func() error) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.cmd == nil {
		if err := b.start(); err != nil {
			return err
		}
	}
	err := exchange()
	if err == nil {
		return nil
	}
	code := b.stop()
	return &Error{Verb: b.args[0], Code: code, Stderr: cmp.Or(strings.TrimSpace(b.stderr.String()), err.Error())}
}

// ask sends a request and returns the next line of the answer.
func (b *batch) ask(request string) (string, error) {
	if _, err := io.WriteString(b.in, request); err != nil {
		return "", err
	}
	line, err := b.out.ReadString('\n')
	return strings.TrimSuffix(line, "\n"), err
}

func (b *batch) start() error {
	cmd, err := b.repo.command().build(context.Background(), b.args)
	if err != nil {
		return err
	}
	if b.args[0] == "hash-object" && b.scratch == nil {
		// It is kept out of /tmp, where a gate could open it and change what is stored.
		b.scratch, err = os.CreateTemp(b.repo.Common, "phax-object-")
		if err != nil {
			return err
		}
		if err := os.Remove(b.scratch.Name()); err != nil {
			return err
		}
	}
	if b.scratch != nil {
		cmd.ExtraFiles = []*os.File{b.scratch}
	}
	b.stderr = new(proc.Excerpt)
	cmd.Stderr = b.stderr
	in, inErr := cmd.StdinPipe()
	out, outErr := cmd.StdoutPipe()
	if err := errors.Join(inErr, outErr); err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	b.cmd = cmd
	b.in = in
	b.out = bufio.NewReader(out)
	return nil
}

// stop ends the process and returns its exit code.
func (b *batch) stop() int {
	_ = b.in.Close()
	_, _ = io.Copy(io.Discard, b.out)
	_ = b.cmd.Wait()
	code := b.cmd.ProcessState.ExitCode()
	b.cmd = nil
	return code
}

func (b *batch) close() {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.cmd != nil {
		b.stop()
	}
	if b.scratch != nil {
		_ = b.scratch.Close()
		b.scratch = nil
	}
}

// write stores content as an object of the batch's type.
func (b *batch) write(content io.Reader) (id ID, err error) {
	err = b.talk(func() error {
		// Emptying the file first would make ext4 write it to disk when git closes it.
		size, err := io.Copy(io.NewOffsetWriter(b.scratch, 0), content)
		if err := errors.Join(err, b.scratch.Truncate(size)); err != nil {
			return err
		}
		// On macOS git shares this file's offset.
		if _, err := b.scratch.Seek(0, io.SeekStart); err != nil {
			return err
		}
		line, err := b.ask(scratchPath + "\n")
		id = ID(line)
		return err
	})
	return id, err
}
