package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
)

const agentScript = `#!/bin/sh
cat >/dev/null
echo "$PHAX_PHASE" >>"$HOME/.claude/calls"
echo '{"type":"system","subtype":"init","session_id":"00000000-0000-4000-8000-000000000000"}'
%s
echo "$PHAX_PHASE $$" >"${PHAX_PHASE:-$$}.txt"
printf '%%s\n' '{"type":"result","subtype":"success","is_error":false,"session_id":"00000000-0000-4000-8000-000000000000","total_cost_usd":0.01,"result":"## What was delivered\nA file.\n## Key decisions and why\nNone.\n## Exact locations\nThe root.\n## What the next phase needs to know\nNothing."}'
`

// agent installs a claude that reads its prompt, runs a script, writes a file and reports success.
func (b *bench) agent(script string) { b.write("bin/claude", fmt.Sprintf(agentScript, script)) }

// count returns the number of lines that a scratch file has gained since the last count.
func (b *bench) count(name string) int {
	logged, _ := os.ReadFile(b.path(name))
	b.write(name, "")
	return strings.Count(string(logged), "\n")
}

// plan returns a plan of n phases, p1 to pn. needs gives the phases before each.
func plan(n int, needs func(i int) []int) string {
	var text strings.Builder
	text.WriteString("name: \"bench\"\n")
	for i := 1; i <= n; i++ {
		var ids []string
		for _, need := range needs(i) {
			if need > 0 {
				ids = append(ids, fmt.Sprintf(`"p%d"`, need))
			}
		}
		const phase = `phases: p%d: {prompt: "Write file %[1]d.", needs: [%s], files: create: ["p%[1]d.txt"]}` + "\n"
		fmt.Fprintf(&text, phase, i, strings.Join(ids, ", "))
	}
	return text.String()
}

func chained(i int) []int   { return []int{i - 1} }
func independent(int) []int { return nil }

// repo commits the scratch folder dir, with plan.cue and a config whose gate is true.
func (b *bench) repo(dir, plan string) {
	b.write(dir+"/phax.cue", `gateProfiles: default: [{command: ["true"]}]`+"\n")
	b.write(dir+"/plan.cue", plan)
	b.write(dir+"/README.md", "A repository to measure in.\n")
	b.sh(dir, "git init -q; git add -A; git commit -qm start")
}

// largeRepo is repo over the source of Go itself.
func (b *bench) largeRepo(dir, plan string) {
	check(os.CopyFS(b.path(dir), os.DirFS(filepath.Join(output(exec.Command("go", "env", "GOROOT")), "src"))))
	b.repo(dir, plan)
	b.settle(dir)
}

// settle brings a new repository to the state of one in daily use: packed, and with an index newer than its files.
func (b *bench) settle(dir string) {
	b.sh(dir, "git gc -q; sleep 1; git update-index -q --really-refresh")
}

// forget leaves a repository as it was before any run, and returns a new folder for the next.
// Old worktrees stay on disk, since a mass deletion slows the writes that follow it.
func (b *bench) forget(dir string) string {
	b.sh(dir, `rm -rf .git/worktrees
git for-each-ref --format='delete %(refname)' | grep -v ' refs/heads/main$' | git update-ref --stdin`)
	syscall.Sync()
	return must(os.MkdirTemp(b.dir, "round-"))
}

// firstRun is the side on which phax runs a repository's plan from nothing.
func (b *bench) firstRun(dir string, flags ...string) side {
	return func() *exec.Cmd {
		b.state = b.forget(dir)
		return b.phax(dir, append([]string{"run", "plan.cue"}, flags...)...)
	}
}

const floorScript = `git worktree add -q -b floor "$1"
cd "$1"
for i in 1 2 3 4 5 6 7 8 9 10; do
	echo "Write file $i." | PHAX_PHASE=p$i claude >/dev/null
	"$2"
	git add -A
	git commit -qm "p$i"
done`

// floor is the least that ten phases can cost: one worktree, and for each an agent, a gate and a commit.
func (b *bench) floor(dir string) side {
	return func() *exec.Cmd {
		return b.command(dir, "sh", "-ec", floorScript, "sh", b.forget(dir), must(exec.LookPath("true")))
	}
}

// baseline builds the program that stands for an empty Go program and for bare CUE, as phax is built.
func (b *bench) baseline() string {
	const source = "phax.dev/phax/cmd/bench/baseline"
	build := exec.Command("go", "build", "-trimpath", "-ldflags=-s -w", "-o", b.path("baseline"), source)
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	timed(build)
	return b.path("baseline")
}
