package main

import (
	"errors"
	"net"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"

	"phax.dev/phax/exec/host/proc"
)

// forbidSockets has the kernel kill whatever this thread starts, once it asks for a network socket.
func forbidSockets() error {
	const (
		load   = unix.BPF_LD | unix.BPF_W | unix.BPF_ABS
		equal  = unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K
		answer = unix.BPF_RET | unix.BPF_K
	)
	const call, firstArgument = 0, 16 // offsets in struct seccomp_data
	filter := []unix.SockFilter{
		{Code: load, K: call},
		{Code: equal, K: unix.SYS_SOCKET, Jf: 3},
		{Code: load, K: firstArgument},
		{Code: equal, K: unix.AF_UNIX, Jt: 1},
		{Code: answer, K: unix.SECCOMP_RET_KILL_PROCESS},
		{Code: answer, K: unix.SECCOMP_RET_ALLOW},
	}
	program := unix.SockFprog{Len: uint16(len(filter)), Filter: &filter[0]}
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		return err
	}
	_, _, errno := unix.Syscall(
		unix.SYS_PRCTL, unix.PR_SET_SECCOMP, unix.SECCOMP_MODE_FILTER, uintptr(unsafe.Pointer(&program)))
	if errno != 0 {
		return errno
	}
	return nil
}

func TestPhaxOpensNoConnection(t *testing.T) {
	if err := proc.OnSpareThread(forbidSockets); err != nil {
		t.Skip("no seccomp here:", err)
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Skip("no loopback here:", err)
	}
	defer func() { _ = listener.Close() }()
	work := t.TempDir()
	address := listener.Addr().String()
	for name, content := range map[string]string{
		"repo/phax.cue":    `gateProfiles: default: [{command: "true"}]`,
		"repo/plans/p.cue": `name: "p", phases: a: prompt: "Work."`,
		// CUE itself would fetch this from the registry.
		"importing/cue.mod/module.cue": `module: "example.com/m", language: version: "v0.12.0", ` +
			`deps: "example.com/dep@v0": v: "v0.1.0"`,
		"importing/p.cue": "import \"example.com/dep\"\nname: dep.name",
	} {
		path := filepath.Join(work, name)
		err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(content), 0o755))
		if err != nil {
			t.Fatal(err)
		}
	}
	if err := prepareHome(work, ""); err != nil {
		t.Fatal(err)
	}
	env := []string{
		"WORK=" + work, "HOME=" + work + "/home", "PATH=" + os.Getenv("PATH"),
		"GIT_CONFIG_NOSYSTEM=1", "CUE_REGISTRY=" + address + "+insecure",
	}
	for _, step := range []struct {
		dir, command string
		exit         int
	}{
		{"repo", "git ls-remote git://" + address + "/control", 128 + int(syscall.SIGSYS)},
		{"repo", "git init -q", 0}, {"repo", "git add -A", 0}, {"repo", "git commit -qm first", 0},
		{"repo", "phax vet", 0},
		{"importing", "phax vet p.cue", 2},
		{"repo", "phax doctor --gates", 0},
		{"repo", "phax run plans/p.cue --trace", 0},
		{"repo", "phax status p --json", 0},
		{"repo", "phax agent models", 0},
	} {
		var out proc.Excerpt
		exit, err := proc.Run(t.Context(), proc.Spec{
			Argv: strings.Fields(step.command), Dir: filepath.Join(work, step.dir), Env: env,
			Stdout: &out, Stderr: &out, Timeout: time.Minute, Start: proc.Restricted(forbidSockets),
		})
		if err != nil || exit.Code != step.exit {
			t.Fatalf("%s: exit %d, want %d (%v)\n%s", step.command, exit.Code, step.exit, err, &out)
		}
	}
}
