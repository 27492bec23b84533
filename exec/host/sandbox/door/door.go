// Package door lets a program that is confined in one way have its commands run in another.
// An agent's CLI holds a login and reaches its service; its commands must do neither. So the
// CLI is given scripts that hand each command, with its standard streams, back to phax.
package door

import (
	"crypto/rand"
	"crypto/subtle"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"phax.dev/phax/eval/dag"
	"phax.dev/phax/exec/host/proc"
	"phax.dev/phax/exec/host/sandbox/wire"
)

// The files of a door's folder.
const (
	socketName = "socket"
	// keyName is a secret, since old kernels let any process connect to a socket that it cannot read.
	keyName = "key"
	binName = "bin"
)

// The scripts that lead through a door.
const (
	// Shell takes one command line.
	Shell = "phax-shell"
	// Git stands in for git, which runs whatever a repository's settings name.
	Git = "git"
)

// cannotRun is a shell's exit status for a command that did not start.
const cannotRun = 127

// knock is what a script sends.
type knock struct {
	Key string
	Request
}

// Request is one use of a script.
type Request struct {
	Script string
	Args   []string
	Dir    string
}

// Handler starts what a request asks for.
type Handler func(Request, proc.Stdio) (proc.Process, error)

// Door serves one program after another. Between two it turns every request away.
type Door struct {
	dir      string
	key      string
	listener *net.UnixListener
	socket   os.FileInfo
	handle   atomic.Pointer[Handler]
	serving  sync.WaitGroup
}

// Bin returns the folder that holds the scripts of the door in dir.
func Bin(dir string) string { return filepath.Join(dir, binName) }

// Open makes a door in dir, which only those who may use it must be able to read.
func Open(dir string) (*Door, error) {
	d := &Door{dir: dir, key: rand.Text()}
	err := os.MkdirAll(dir, 0o700)
	if err != nil {
		return nil, err
	}
	d.listener, err = listen(dir)
	if err != nil {
		return nil, err
	}
	d.socket, err = os.Lstat(filepath.Join(dir, socketName))
	if err != nil {
		return nil, errors.Join(err, d.listener.Close())
	}
	d.serving.Go(func() {
		for {
			conn, err := d.listener.AcceptUnix()
			if err != nil {
				return
			}
			go d.serve(conn)
		}
	})
	return d, nil
}

// Intact reports whether the door's socket is still in place.
func (d *Door) Intact() bool {
	now, err := os.Lstat(filepath.Join(d.dir, socketName))
	return err == nil && os.SameFile(d.socket, now)
}

// Unlock passes requests to handle, until Lock.
func (d *Door) Unlock(handle Handler) error {
	self, err := os.Executable()
	if err := errors.Join(err, os.MkdirAll(Bin(d.dir), 0o700)); err != nil {
		return err
	}
	err = ensure(filepath.Join(d.dir, keyName), d.key, 0o600)
	for _, name := range []string{Shell, Git} {
		const format = "#!/bin/sh\n%s=%s exec %s %s \"$@\"\n"
		script := fmt.Sprintf(format, dirVariable, dag.Quote(d.dir), dag.Quote(self), name)
		err = errors.Join(err, ensure(filepath.Join(Bin(d.dir), name), script, 0o700))
	}
	if err == nil {
		d.handle.Store(&handle)
	}
	return err
}

// Lock turns requests away.
func (d *Door) Lock() { d.handle.Store(nil) }

// ensure makes a file hold a text, unless it does.
func ensure(path, text string, mode os.FileMode) error {
	if current, _ := os.ReadFile(path); string(current) == text {
		return nil
	}
	return errors.Join(os.RemoveAll(path), os.WriteFile(path, []byte(text), mode))
}

// listen makes the socket through a link, since a socket's path may have only about a hundred bytes.
func listen(dir string) (*net.UnixListener, error) {
	short := "/tmp/phax-" + rand.Text()
	if err := errors.Join(os.RemoveAll(filepath.Join(dir, socketName)), os.Symlink(dir, short)); err != nil {
		return nil, err
	}
	defer func() { _ = os.Remove(short) }()
	listener, err := net.ListenUnix("unix", &net.UnixAddr{Net: "unix", Name: filepath.Join(short, socketName)})
	if err != nil {
		return nil, err
	}
	listener.SetUnlinkOnClose(false)
	return listener, nil
}

// Close takes no more requests.
func (d *Door) Close() {
	_ = d.listener.Close()
	d.serving.Wait()
	_ = os.Remove(filepath.Join(d.dir, socketName))
}

func (d *Door) serve(conn *net.UnixConn) {
	defer func() { _ = conn.Close() }()
	k, files, err := wire.Receive[knock](conn)
	if err != nil {
		return
	}
	handle := d.handle.Load()
	hasKey := subtle.ConstantTimeCompare([]byte(k.Key), []byte(d.key)) == 1
	if handle == nil || len(files) != len(proc.Stdio{}) || !hasKey {
		wire.Close(files)
		return
	}
	p, err := (*handle)(k.Request, proc.Stdio(files))
	if err != nil {
		_, _ = fmt.Fprintln(files[2], "phax:", err)
	}
	wire.Close(files)
	code := cannotRun
	if err == nil {
		code = attend(conn, p)
	}
	_ = wire.Send(conn, code) // the script may be gone
}

// attend waits for a process, and ends it if the script is ended first, as by a CLI's timeout.
func attend(conn *net.UnixConn, p proc.Process) int {
	gone := make(chan struct{})
	go func() {
		_, _ = conn.Read(make([]byte, 1))
		close(gone)
	}()
	select {
	case code := <-p.Exited:
		return code
	case <-gone:
	}
	_ = syscall.Kill(-p.PID, syscall.SIGTERM)
	select {
	case code := <-p.Exited:
		return code
	case <-time.After(time.Second):
	}
	_ = syscall.Kill(-p.PID, syscall.SIGKILL)
	return <-p.Exited
}
