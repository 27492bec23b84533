//go:build temporal

package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"log"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"
)

// programs is the folder that holds phax, phax-temporal and the stand-ins.
var programs string

func TestMain(m *testing.M) {
	var err error
	programs, err = os.MkdirTemp("", "phax-temporal-")
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = os.RemoveAll(programs) }()
	const setUp = `command -v temporal && go build -o "$0/" . ../phax && cp testdata/claude "$0"`
	if out, err := exec.Command("sh", "-c", setUp, programs).CombinedOutput(); err != nil {
		log.Panicf("these tests need Go, and temporal on PATH: %v\n%s", err, out)
	}
	m.Run()
}

// The gate leaves a line in the log, and waits while $WORK/marks/hold/PHASE.gate is there.
const (
	config = `gateProfiles: default: [{command: ["sh", "-c", "echo gating; while [ -e $WORK/marks/hold/$PHAX_PHASE.gate ]; do sleep 0.1; done"]}]
executor: {kind: "temporal", address: %q, heartbeatTimeout: "4s"}
`
	diamond = `name: "demo"
phases: a: prompt: "The private prompt."
phases: b: {needs: ["a"], prompt: "Write b."}
phases: c: {needs: ["a"], run: ["sh", "-c", "cat a.txt >c.txt"]}
phases: d: {needs: ["b", "c"], prompt: "Write d."}
`
)

// fleet is a repository with a remote, a Temporal server and workers, each with its own HOME.
type fleet struct {
	*testing.T
	dir, address string
	server       *process
	workers      map[string]*process
}

// newFleet makes the repository, and starts nothing.
func newFleet(t *testing.T) *fleet {
	t.Parallel()
	f := &fleet{T: t, dir: t.TempDir(), address: freeAddress(t), workers: map[string]*process{}}
	f.write("user/.gitconfig", "[user]\nname = Test\nemail = test@example.com\n[init]\ndefaultBranch = main\n")
	f.write("repo/phax.cue", fmt.Sprintf(config, f.address))
	f.write("repo/plan.cue", diamond)
	f.must(os.MkdirAll(f.path("marks/hold"), 0o755))
	f.sh("git init -q --bare ../origin.git && git init -q && git add -A && git commit -qm first")
	f.sh("git remote add origin ../origin.git && git push -q origin main")
	// The base is a commit that the remote lacks.
	f.sh("echo base >base.txt && git add -A && git commit -qm second")
	return f
}

// fullFleet is newFleet with the server and two workers running.
func fullFleet(t *testing.T) *fleet {
	f := newFleet(t)
	f.startServer()
	f.startWorker("w1")
	f.startWorker("w2")
	return f
}

// portsTried counts the ports that freeAddress has looked at, so that no two fleets get the same.
var portsTried atomic.Int32

// freeAddress returns an address that stays free until a server takes it. Its port is below
// those that the kernel gives to outgoing connections, such as those that wait for that server.
func freeAddress(t *testing.T) string {
	const firstPort, ports = 20000, 10000
	for range ports {
		port := firstPort + (os.Getpid()+int(portsTried.Add(1)))%ports
		listener, err := net.Listen("tcp", fmt.Sprintf("127.0.0.1:%d", port))
		if err == nil {
			_ = listener.Close()
			return listener.Addr().String()
		}
	}
	t.Fatal("no port is free")
	return ""
}

func (f *fleet) must(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

func (f *fleet) path(name string) string { return filepath.Join(f.dir, name) }

func (f *fleet) write(name, text string) {
	f.must(os.MkdirAll(filepath.Dir(f.path(name)), 0o755))
	f.must(os.WriteFile(f.path(name), []byte(text), 0o644))
}

func (f *fleet) read(name string) string {
	text, _ := os.ReadFile(f.path(name))
	return string(text)
}

// hold makes a call or a gate wait until release is called.
func (f *fleet) hold(what string) (release func()) {
	f.write("marks/hold/"+what, "")
	return func() { f.must(os.Remove(f.path("marks/hold/" + what))) }
}

func (f *fleet) await(what string, done func() bool) {
	f.Helper()
	for deadline := time.Now().Add(90 * time.Second); !done(); time.Sleep(100 * time.Millisecond) {
		if time.Now().After(deadline) {
			f.Fatalf("gave up waiting for %s", what)
		}
	}
}

// process is a program that a test has started, with its output in files.
type process struct {
	*exec.Cmd
	fleet  *fleet
	exited chan struct{}
}

// start runs a program in the repository, as the user whose HOME is the folder who.
func (f *fleet) start(who string, argv ...string) *process {
	p := &process{exec.Command("/usr/bin/env", argv...), f, make(chan struct{})}
	p.Dir = f.path("repo")
	p.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	p.Env = []string{
		"PATH=" + programs + ":" + os.Getenv("PATH"),
		"HOME=" + f.path(who),
		"WORK=" + f.dir,
		"WORKER=" + who,
		"GIT_CONFIG_NOSYSTEM=1",
	}
	// Every machine lets agents and gates use the folder through which the test watches and holds them.
	if grants := who + "/.phax/config.cue"; f.read(grants) == "" {
		f.write(grants, fmt.Sprintf(`security: {passEnv: ["WORK"], filesystem: allowWrite: [%q]}`, f.path("marks")))
	}
	stdout, err := os.CreateTemp(f.dir, "stdout-")
	f.must(err)
	stderr, err := os.CreateTemp(f.dir, "stderr-")
	f.must(err)
	p.Stdout, p.Stderr = stdout, stderr
	f.must(p.Start())
	go func() {
		_ = p.Wait()
		_ = stdout.Close()
		_ = stderr.Close()
		close(p.exited)
	}()
	f.Cleanup(func() {
		p.kill()
		if f.Failed() && p.stderr() != "" {
			f.Logf("%s: %s\n%s", who, argv, p.stderr())
		}
	})
	return p
}

func (p *process) hasExited() bool {
	select {
	case <-p.exited:
		return true
	default:
		return false
	}
}

func (p *process) kill() {
	_ = p.Process.Kill()
	<-p.exited
}

func (p *process) stdout() string { return p.fleet.read(filepath.Base(p.Stdout.(*os.File).Name())) }
func (p *process) stderr() string { return p.fleet.read(filepath.Base(p.Stderr.(*os.File).Name())) }

// ends waits for an exit code, and for texts on stderr.
func (p *process) ends(code int, texts ...string) *process {
	p.fleet.Helper()
	select {
	case <-p.exited:
	case <-time.After(2 * time.Minute):
		p.fleet.Fatalf("%s does not end", p.Args[1:])
	}
	if got := p.ProcessState.ExitCode(); got != code {
		p.fleet.Fatalf("%s: exit %d, want %d\n%s", p.Args[1:], got, code, p.stdout())
	}
	for _, text := range texts {
		if !strings.Contains(p.stderr(), text) {
			p.fleet.Errorf("%s does not say %q", p.Args[1:], text)
		}
	}
	return p
}

func (p *process) says(text string) {
	p.fleet.Helper()
	p.fleet.await(text, func() bool { return strings.Contains(p.stderr(), text) })
}

func (f *fleet) sh(script string) string {
	f.Helper()
	return strings.TrimSpace(f.start("user", "sh", "-ec", script).ends(0).stdout())
}

func (f *fleet) phax(args ...string) *process {
	return f.start("user", append([]string{"phax"}, args...)...)
}

// startServer starts Temporal's development server, and waits until it answers. That server
// picks the ports of its inner services before it binds them, and dies if a connection of another
// test has taken one meanwhile. So it gets a few tries.
func (f *fleet) startServer() {
	const tries = 5
	for range tries {
		if f.tryServer() {
			return
		}
	}
	f.Fatalf("the server died at each of %d starts", tries)
}

// tryServer reports whether the server came to answer, and false if it died first.
func (f *fleet) tryServer() bool {
	_, port, _ := net.SplitHostPort(f.address)
	f.server = f.start("server", "temporal", "server", "start-dev", "--headless", "--log-level", "error",
		"--ip", "127.0.0.1", "--port", port, "--db-filename", f.path("temporal.db"))
	f.await("the server", func() bool { return f.server.hasExited() || f.serverAnswers() })
	return !f.server.hasExited()
}

func (f *fleet) serverAnswers() bool {
	health := exec.Command("temporal", "workflow", "count", "--address", f.address)
	health.Env = []string{"HOME=" + f.path("server")}
	return health.Run() == nil
}

// startWorker gives the server's address the way Temporal's own tools take it.
func (f *fleet) startWorker(name string, flags ...string) {
	argv := []string{"TEMPORAL_ADDRESS=" + f.address, "phax-temporal", "worker", "--jobs", "2"}
	argv = append(argv, "--repo", f.path("origin.git"))
	f.workers[name] = f.start(name, append(argv, flags...)...)
	f.workers[name].says("ready")
}

// workerOf waits for a phase's agent to be called, and returns the worker that called it last.
func (f *fleet) workerOf(phase string) string {
	f.await("the call of "+phase, func() bool { return f.read("marks/called."+phase) != "" })
	calls := f.read("marks/calls")
	return strings.Fields(calls[strings.LastIndex(calls, phase+".work"):])[1]
}

// awaitGate waits until the coordinator knows that a phase's call has been paid for and is at its gates.
func (f *fleet) awaitGate(phase string) {
	f.await("the gate of "+phase, func() bool {
		return strings.Contains(f.ofRun("journal.jsonl"), `"node":"`+phase+`","try":1,"data":{"step":"gates"`)
	})
}

// ofRun returns a file in the coordinator's folder of the run.
func (f *fleet) ofRun(name string) string {
	found, _ := filepath.Glob(f.path("user/.phax/repos/*/runs/demo/" + name))
	return f.read(strings.TrimPrefix(cmp.Or(found...), f.dir))
}

// finished checks a run that has ended: its cost, the calls, that no job is left,
// and that a local run makes the same tree.
func (f *fleet) finished(costUSD float64, calls ...string) {
	f.Helper()
	var status struct {
		State   string
		CostUSD float64
	}
	f.must(json.Unmarshal([]byte(f.sh("phax status demo --json")), &status))
	if status.State != "review_open" || status.CostUSD != costUSD {
		f.Errorf("the run is %+v, want it finished at a cost of %v", status, costUSD)
	}
	if got := strings.Fields(f.sh(`cut -d. -f1 "$WORK/marks/calls" | sort`)); !slices.Equal(got, calls) {
		f.Errorf("calls: %v, want %v", got, calls)
	}
	if left := f.sh("git ls-remote origin 'refs/phax/*'; git for-each-ref refs/phax/jobs refs/phax/work"); left != "" {
		f.Errorf("refs are left:\n%s", left)
	}
	f.sh("git clone -q . ../local && cd ../local && phax run plan.cue --executor local >&2")
	local := f.sh("git -C ../local rev-parse phax/demo^{tree}")
	if got := f.sh("git rev-parse phax/demo^{tree}"); got != local {
		f.Errorf("the result is\n%s\nand not the tree of a local run", f.sh("git ls-tree phax/demo"))
	}
}
