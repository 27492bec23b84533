package main

import (
	"fmt"
	"os/exec"
	"strings"
)

func init() {
	register(row{"phases", "scale", 210, scalePhases})
	register(row{"records", "scale", 220, scaleRecords})
	register(row{"files", "scale", 230, scaleFiles})
}

// sizes returns a usual size and ten times that.
func (b *bench) sizes(usual int) [2]int {
	usual = max(2, usual/b.Shrink)
	return [2]int{usual, 10 * usual}
}

// grow builds a repository of each size, in a folder of that name. It returns a function that times a command
// in both. The state of both is in one PHAX_HOME.
func (b *bench) grow(sizes [2]int, unit string, build func(dir string, n int)) func(rounds int, command string) {
	for _, n := range sizes {
		build(fmt.Sprint(n), n)
	}
	timedBefore := map[string]bool{}
	return func(rounds int, command string) {
		in := func(n int) side { return func() *exec.Cmd { return b.phax(fmt.Sprint(n), strings.Fields(command)...) } }
		c := race(rounds, in(sizes[0]), in(sizes[1]))
		again := ""
		if timedBefore[command] {
			again = " again"
		}
		timedBefore[command] = true
		work := fmt.Sprintf("`%s`%s, %d %s against %d", command, again, sizes[1], unit, sizes[0])
		measured := ratio(c[1].wall, c[0].wall) + ", " + megabytes(c[1].rss)
		report(work, measured, fmt.Sprintf("≤ %d× (linear)", linear), c[1].wall <= linear*c[0].wall)
	}
}

func scalePhases(b *bench) {
	// Ten chains, which the result joins.
	tenChains := func(i int) []int { return []int{i - 10} }
	both := b.grow(b.sizes(100), "phases", func(dir string, n int) { b.repo(dir, plan(n, tenChains)) })
	both(1, "run plan.cue")
	for _, command := range []string{
		"run plan.cue", "run plan.cue --dry-run", "why plan.cue p2", "graph plan.cue",
		"status bench", "logs bench", "trace bench p2 --summary",
		"report bench", "report bench --html", "review-handoff bench",
	} {
		both(b.Rounds, command)
	}
	both(1, "archive bench")
}

func scaleRecords(b *bench) {
	const phases = 50
	sizes := b.sizes(1000)
	both := b.grow(sizes, "records", func(dir string, n int) {
		// Each run's plan has its own name, or all would share their records. The result has a record too.
		b.repo(dir, strings.Replace(plan(min(phases, sizes[0])-1, chained), `"bench"`, "string @tag(name)", 1))
		args := func(name string) []string { return []string{"plan.cue", "-t", "name=" + name} }
		b.runs(dir, n/min(phases, sizes[0]), args)
	})
	for _, command := range []string{
		"records list", "records status", "records explain phax/r0", "records prune --dry-run --older-than 0",
		"ls", "run plan.cue -t name=r0",
	} {
		both(b.Rounds, command)
	}
	both(1, "run plan.cue -t name=new")
}

func scaleFiles(b *bench) {
	both := b.grow(b.sizes(10000), "files", func(dir string, n int) {
		for i := range n {
			b.write(fmt.Sprintf("%s/%d/%d/%d.txt", dir, i/1000, i/20, i), strings.Repeat(fmt.Sprintln("file", i), 100))
		}
		b.repo(dir, plan(10, chained))
		b.settle(dir)
	})
	both(1, "run plan.cue")
	for _, command := range []string{
		"run plan.cue", "run plan.cue --dry-run", "vet plan.cue", "status bench", "report bench --html",
	} {
		both(b.Rounds, command)
	}
	both(1, "archive bench")
}
