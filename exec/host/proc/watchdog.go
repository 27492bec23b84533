package proc

import (
	"encoding/hex"
	"fmt"
	"io"
	"maps"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"
)

// The watchdog ends the running trees if phax is killed. It reads their marks and scratch
// folders from a pipe, a whole list on each line, until the kernel closes phax's end. It waits as a
// shell, which costs a fraction of a second phax, and becomes phax only if the last list is not empty.
const (
	orphansVar     = "PHAX_ORPHANS"
	watchdogScript = `while read -r line; do last=$line; done; test -z "$last" || ` + orphansVar + `=$last exec "$0"`
	// folderSign starts a word that is a path, in hexadecimal.
	folderSign = "/"
	// sessionSign starts a word that is the id of a tree's session.
	sessionSign = "@"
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
	all := tree{has: func(m Mark) bool { return slices.Contains(orphans, m) }}
	for word := range strings.FieldsSeq(os.Getenv(orphansVar)) {
		number, isSession := strings.CutPrefix(word, sessionSign)
		if session, err := strconv.Atoi(number); isSession && err == nil {
			all.sessions = append(all.sessions, session)
		}
	}
	if all.end(orphanGrace) != nil {
		os.Exit(1)
	}
	for word := range strings.FieldsSeq(os.Getenv(orphansVar)) {
		encoded, isFolder := strings.CutPrefix(word, folderSign)
		if folder, err := hex.DecodeString(encoded); isFolder && err == nil {
			Discard([]string{string(folder)})
		}
	}
	os.Exit(0)
}

var guard = watchdog{trees: map[Mark]string{}}

type watchdog struct {
	mu   sync.Mutex
	pipe io.WriteCloser
	// trees holds each tree's part of the list.
	trees map[Mark]string
}

// watch has the tree with this mark ended, and its folders removed, if phax dies before forget.
func (w *watchdog) watch(id Mark, scratch []string) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.trees[id] = id.String()
	for _, folder := range scratch {
		w.trees[id] += " " + folderSign + hex.EncodeToString([]byte(folder))
	}
	if w.pipe != nil && w.tell() == nil {
		return nil
	}
	if err := w.start(); err != nil {
		delete(w.trees, id)
		return fmt.Errorf("cannot start the watchdog: %w", err)
	}
	return w.tell()
}

// addSession names a tree's session too, since macOS hides the marks of the system's own programs.
func (w *watchdog) addSession(id Mark, session int) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.trees[id] += " " + sessionSign + strconv.Itoa(session)
	_ = w.tell() // the next watch replaces a watchdog that has died
}

func (w *watchdog) forget(id Mark) {
	w.mu.Lock()
	defer w.mu.Unlock()
	delete(w.trees, id)
	_ = w.tell() // the next watch replaces a watchdog that has died
}

func (w *watchdog) tell() error {
	_, err := io.WriteString(w.pipe, strings.Join(slices.Collect(maps.Values(w.trees)), " ")+"\n")
	return err
}

func (w *watchdog) start() error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	cmd := exec.Command("/bin/sh", "-c", watchdogScript, self)
	cmd.Dir = "/"
	cmd.Env = []string{}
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
