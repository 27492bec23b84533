package main

import (
	"errors"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/tidwall/gjson"
)

var scriptCommands = map[string]func(*testscript.TestScript, bool, []string){
	"repo":    cmdRepo,
	"commit":  cmdCommit,
	"exits":   cmdExits,
	"json":    cmdJSON,
	"calls":   cmdCalls,
	"forget":  cmdForget,
	"capture": cmdCapture,
	"await":   cmdAwait,
	"replace": cmdReplace,
	"gone":    cmdGone,
}

// repo [DIR] makes DIR (default $WORK/repo) a repository with one commit, and enters it.
func cmdRepo(ts *testscript.TestScript, _ bool, args []string) {
	dir := ts.Getenv("WORK") + "/repo"
	if len(args) > 0 {
		dir = ts.MkAbs(args[0])
	}
	ts.Check(os.MkdirAll(dir, 0o755))
	ts.Check(ts.Chdir(dir))
	ts.Check(ts.Exec("git", "init", "-q"))
	cmdCommit(ts, false, nil)
}

// commit commits everything in the current repository.
func cmdCommit(ts *testscript.TestScript, _ bool, _ []string) {
	ts.Check(ts.Exec("git", "add", "-A"))
	ts.Check(ts.Exec("git", "commit", "-q", "--allow-empty", "-m", "commit"))
}

// exits CODE PROGRAM [ARG...] is exec for a program that must end with CODE.
func cmdExits(ts *testscript.TestScript, _ bool, args []string) {
	code := 0
	err := ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		code = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(code) != args[0] {
		ts.Fatalf("exit code %d, want %s", code, args[0])
	}
}

// json PATH WANT compares a gjson path in the last stdout with WANT.
func cmdJSON(ts *testscript.TestScript, neg bool, args []string) {
	stdout := ts.ReadFile("stdout")
	if !gjson.Valid(stdout) {
		ts.Fatalf("stdout is not JSON")
	}
	if got := gjson.Get(stdout, args[0]).String(); (got == args[1]) == neg {
		ts.Fatalf("%s is %s", args[0], got)
	}
}

// calls [PHASE.STEP...] checks the agent calls since the last check, in any order.
func cmdCalls(ts *testscript.TestScript, _ bool, want []string) {
	path := ts.Getenv("WORK") + "/calls"
	logged, _ := os.ReadFile(path)
	ts.Check(os.Truncate(path, 0))
	got := slices.Sorted(strings.FieldsSeq(string(logged)))
	if !slices.Equal(got, slices.Sorted(slices.Values(want))) {
		ts.Fatalf("agent calls were %v", got)
	}
}

// forget drops the agent calls since the last check.
func cmdForget(ts *testscript.TestScript, _ bool, _ []string) {
	ts.Check(os.Truncate(ts.Getenv("WORK")+"/calls", 0))
}

// capture VAR sets VAR to the last stdout, trimmed.
func cmdCapture(ts *testscript.TestScript, _ bool, args []string) {
	ts.Setenv(args[0], strings.TrimSpace(ts.ReadFile("stdout")))
}

// await FILE waits until FILE exists.
func cmdAwait(ts *testscript.TestScript, _ bool, args []string) {
	for range 6000 {
		if _, err := os.Stat(ts.MkAbs(args[0])); err == nil {
			return
		}
		time.Sleep(10 * time.Millisecond)
	}
	ts.Fatalf("%s never appeared", args[0])
}

// replace FILE OLD NEW replaces text in FILE.
func cmdReplace(ts *testscript.TestScript, _ bool, args []string) {
	content := ts.ReadFile(args[0])
	if !strings.Contains(content, args[1]) {
		ts.Fatalf("%s does not hold %q", args[0], args[1])
	}
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(strings.ReplaceAll(content, args[1], args[2])), 0o644))
}

// gone FILE waits until the process that holds a lock on FILE has ended. Its id would mean nothing outside its box.
func cmdGone(ts *testscript.TestScript, _ bool, args []string) {
	file, err := os.Open(ts.MkAbs(args[0]))
	ts.Check(err)
	defer func() { _ = file.Close() }()
	for range 500 {
		if syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB) == nil {
			return
		}
		time.Sleep(10 * time.Millisecond)
	}
	ts.Fatalf("the process that holds %s is still running", args[0])
}
