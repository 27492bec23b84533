package main

import (
	"fmt"
	"os/exec"
	"runtime"
	"strings"

	"github.com/sourcegraph/conc/pool"
)

// quickRounds multiplies the rounds of commands that take milliseconds.
const quickRounds = 10

func init() {
	register(row{"version", "speed", 60, startUp})
	register(row{"vet", "speed", 70, vet})
	register(row{"ls", "speed", 80, ls})
}

// same is the side that runs one phax command each round.
func (b *bench) same(dir string, args ...string) side {
	return func() *exec.Cmd { return b.phax(dir, args...) }
}

func startUp(b *bench) {
	empty := b.baseline()
	c := race(b.Rounds*quickRounds, func() *exec.Cmd { return b.command("", empty) }, b.same("", "--version"))
	reportRatio("`--version`", c[1].wall, c[0].wall, "an empty Go program with the required libraries", 2)
}

func vet(b *bench) {
	bare := b.baseline()
	var times []cost
	for _, n := range []int{10, 1000, 10000} {
		dir := fmt.Sprint(n)
		rounds := b.Rounds
		if n == 10 {
			rounds *= quickRounds
		}
		b.repo(dir, plan(n, chained))
		c := race(rounds, func() *exec.Cmd { return b.command(dir, bare, "plan.cue") }, b.same(dir, "vet", "plan.cue"))
		reportRatio(fmt.Sprintf("`vet`, %d phases", n), c[1].wall, c[0].wall, "bare CUE", 2)
		times = append(times, c[1])
	}
	reportRatio("`vet`, 10000 phases against 1000", times[2].wall, times[1].wall, "(linear)", linear)
}

// linear is the most that ten times the work may cost. Above ten, it leaves room for noise and the processor's caches.
const linear = 15

// runs makes n finished runs, named from r0 on. args gives the arguments of phax run for a name.
func (b *bench) runs(dir string, n int, args func(name string) []string) {
	workers := pool.New().WithErrors().WithFirstError().WithMaxGoroutines(runtime.NumCPU())
	for i := range n {
		workers.Go(func() error {
			run := b.phax(dir, append([]string{"run"}, args(fmt.Sprint("r", i))...)...)
			if out, err := run.CombinedOutput(); err != nil {
				return fmt.Errorf("run r%d: %w\n%s", i, err, out)
			}
			return nil
		})
	}
	check(workers.Wait())
}

func ls(b *bench) {
	n := max(1, 1000/b.Shrink)
	b.repo("repo", plan(1, independent))
	b.runs("repo", n, func(name string) []string { return []string{name, "--plan", "plan.cue"} })
	if listed := strings.Count(output(b.phax("repo", "ls")), "review_open"); listed != n {
		check(fmt.Errorf("ls shows %d finished runs", listed))
	}
	c := race(b.Rounds*quickRounds, b.same("repo", "--version"), b.same("repo", "ls"))
	reportRatio(fmt.Sprintf("`ls`, %d runs", n), c[1].wall, c[0].wall, "`--version`", 10)
}
