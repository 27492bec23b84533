package main

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"
)

func init() {
	register(row{"remote", "speed", 200, onFleet("a remote phase", remotePhase)})
	register(row{"fleet", "speed", 210, onFleet("a fleet's speed-up", speedUp)})
}

// fleet is a Temporal server on loopback, with workers on this machine.
type fleet struct {
	*bench
	address string
	running []*exec.Cmd
}

// onFleet returns a row that has a server while it measures.
func onFleet(work string, measure func(*fleet)) func(*bench) {
	return func(b *bench) {
		if _, err := exec.LookPath("temporal"); err != nil {
			line(work, "temporal is not installed", "", "")
			return
		}
		listener := must(net.Listen("tcp", "127.0.0.1:0"))
		f := &fleet{bench: b, address: listener.Addr().String()}
		check(listener.Close())
		defer f.stop()
		_, port, _ := strings.Cut(f.address, ":")
		server := b.command("", "temporal", "server", "start-dev", "--headless", "--ip", "127.0.0.1", "--port", port)
		f.start("server.log", server)
		f.await("server.log", func() bool {
			return b.command("", "temporal", "workflow", "count", "--address", f.address).Run() == nil
		})
		measure(f)
	}
}

func (f *fleet) start(log string, cmd *exec.Cmd) {
	file := must(os.Create(f.path(log)))
	cmd.Stdout, cmd.Stderr = file, file
	check(cmd.Start())
	f.running = append(f.running, cmd)
	check(file.Close())
}

func (f *fleet) await(log string, ready func() bool) {
	for deadline := time.Now().Add(time.Minute); !ready(); time.Sleep(100 * time.Millisecond) {
		if time.Now().After(deadline) {
			check(fmt.Errorf("not ready after a minute:\n%s", must(os.ReadFile(f.path(log)))))
		}
	}
}

func (f *fleet) stop() {
	for i := len(f.running) - 1; i >= 0; i-- {
		_ = f.running[i].Process.Signal(syscall.SIGTERM)
		_ = f.running[i].Wait()
	}
}

// shared makes a repository whose origin the workers can serve.
func (f *fleet) shared(plan string) {
	f.repo("repo", plan)
	f.sh("repo", `printf 'executor: address: "%s"\n' "$1" >>phax.cue; git commit -qam 'name the server'
git clone -q --bare . ../origin.git; git remote add origin ../origin.git`, f.address)
}

// addWorker starts a worker of four jobs.
func (f *fleet) addWorker() {
	name := fmt.Sprint("worker-", len(f.running))
	program := filepath.Join(f.Bin, "phax-temporal")
	cmd := f.command("", program, "worker", "--address", f.address, "--repo", f.path("origin.git"), "--jobs", "4")
	cmd.Env = append(cmd.Env, "PHAX_HOME="+f.path(name))
	log := name + ".log"
	f.start(log, cmd)
	f.await(log, func() bool { return strings.Contains(string(must(os.ReadFile(f.path(log)))), "ready") })
}

// remotePhase charges the phases of a chain with all that the run adds, its start and its end too.
func remotePhase(f *fleet) {
	const phases, limit = 10, 500 * time.Millisecond
	f.shared(plan(phases, chained))
	f.addWorker()
	c := race(f.Rounds, f.firstRun("repo"), f.firstRun("repo", "--executor", "temporal"))
	extra := (c[1].wall - c[0].wall) / phases
	measured := fmt.Sprintf("%s (%d chained: %s against %s)",
		duration(extra), phases, duration(c[1].wall), duration(c[0].wall))
	report("a remote phase, over a local one", measured, "< 0.5 s", extra < limit)
}

// speedUp times each size once, since a round takes minutes.
func speedUp(f *fleet) {
	const least = 0.85
	f.agent("sleep 5")
	f.shared(plan(64, independent))
	var one time.Duration
	for _, workers := range []int{1, 2, 4} {
		for len(f.running) <= workers {
			f.addWorker()
		}
		c := timed(f.firstRun("repo", "--executor", "temporal")())
		if calls := f.count(".claude/calls"); calls != 64 {
			check(fmt.Errorf("%d agent calls", calls))
		}
		if workers == 1 {
			one = c.wall
			measured := duration(one) + " (80 s with no overhead)"
			line("64 independent 5 s phases, 1 worker of 4 jobs (one round)", measured, "", "")
			continue
		}
		share := one.Seconds() / c.wall.Seconds() / float64(workers)
		measured := fmt.Sprintf("%.0f%% of linear (%s)", 100*share, duration(c.wall))
		report(fmt.Sprintf("the same on %d workers", workers), measured, "≥ 85%", share >= least)
		if workers == 4 {
			line("the coordinator's CPU time a phase in that, with its git calls", duration(c.cpu/64), "", "")
		}
	}
}
