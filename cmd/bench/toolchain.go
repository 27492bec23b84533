package main

import (
	"os/exec"
	"slices"
	"time"

	"github.com/tidwall/gjson"
)

func init() { register(row{"second", "speed", 45, secondWorktree}) }

// secondWorktree compares go vet as a gate, in a worktree that is new each round, with go vet in the checkout.
func secondWorktree(b *bench) {
	for _, name := range []string{"GOCACHE", "GOMODCACHE"} {
		b.env = append(b.env, name+"="+output(exec.Command("go", "env", name)))
	}
	b.write("repo/plan.cue", `name: "bench", phases: p: {run: "touch p.txt", gates: [{command: "go vet ./..."}]}`)
	b.sh("repo", `git -C "$1" archive HEAD | tar -x; git init -q; git add -A; git commit -qm start; go vet ./...`,
		output(exec.Command("git", "rev-parse", "--show-toplevel")))
	var inCheckout, asGate []time.Duration
	for range b.Rounds {
		inCheckout = append(inCheckout, timed(b.command("repo", "go", "vet", "./...")).wall)
		timed(b.firstRun("repo")())
		review := output(b.phax("repo", "review-handoff", "bench", "--json"))
		asGate = append(asGate, must(time.ParseDuration(gjson.Get(review, "phases.0.gates.0.took").String())))
	}
	slices.Sort(inCheckout)
	slices.Sort(asGate)
	middle := b.Rounds / 2
	reportRatio("`go vet` on phax's source in a second worktree",
		asGate[middle], inCheckout[middle], "in the checkout", 1.5)
}
