package proc

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"
)

// The watchdog ends the running trees if phax is killed. It reads their marks from a pipe,
// a whole list on each line, until the kernel closes phax's end. It waits as a shell, which
// costs a fraction of a second phax, and becomes phax only if the last list is not empty.
const (
	orphansVar     = "PHAX_ORPHANS"
	watchdogScript = `while read -r line; do last=$line; done; test -z "$last" || ` + orphansVar + `=$last exec "$0"`
	// orphanGrace is short, since an orphaned agent goes on spending money.
	orphanGrace = 300 * time.Millisecond
)

// This is in init so that it works in every program that can call Run.
func init() {
	orphans := parseMarks(os.Getenv(orphansVar))
	if len(orphans) == 0 {
		return
	}
	// A process that was being started as phax died shows its mark a moment later.
	time.Sleep(10 * time.Millisecond)
	if (tree{has: func(m mark) bool { return slices.Contains(orphans, m) }}).end(orphanGrace) != nil {
		os.Exit(1)
	}
	os.Exit(0)
}

var guard watchdog

type watchdog struct {
	mu    sync.Mutex
	pipe  io.WriteCloser
	marks []string
}

// watch has the tree with this mark ended if phax dies before forget.
func (w *watchdog) watch(id mark) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.marks = append(w.marks, id.String())
	if w.pipe != nil && w.tell() == nil {
		return nil
	}
	if err := w.start(); err != nil {
		w.marks = w.marks[:len(w.marks)-1]
		return fmt.Errorf("cannot start the watchdog: %w", err)
	}
	return w.tell()
}

func (w *watchdog) forget(id mark) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.marks = slices.DeleteFunc(w.marks, func(m string) bool { return m == id.String() })
	_ = w.tell() // the next watch replaces a watchdog that has died
}

func (w *watchdog) tell() error {
	_, err := io.WriteString(w.pipe, strings.Join(w.marks, " ")+"\n")
	return err
}

func (w *watchdog) start() error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	cmd := exec.Command("/bin/sh", "-c", watchdogScript, self)
	cmd.Dir, cmd.Env = "/", []string{}
	// A signal to phax's process group must not reach it.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	pipe, err := cmd.StdinPipe()
	if err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	w.pipe = pipe
	go func() { _ = cmd.Wait() }()
	return nil
}
