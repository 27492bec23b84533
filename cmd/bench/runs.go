package main

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
)

func init() {
	register(row{"tiny", "speed", 10, tinyChain})
	register(row{"large", "speed", 20, largeChain})
	register(row{"parallel", "speed", 30, parallel})
	register(row{"suites", "speed", 5, suites})
	register(row{"again", "speed", 40, again})
	register(row{"memory", "speed", 90, memory})
}

// Sandcastle at its cheapest: one worktree for all phases, no sandbox and no copy of the session.
const sandcastleScript = `import { claudeCode, createSandbox } from "@ai-hero/sandcastle";
import { noSandbox } from "@ai-hero/sandcastle/sandboxes/no-sandbox";

const box = await createSandbox({ branch: "sandcastle", sandbox: noSandbox() });
for (let i = 1; i <= 10; i++) {
  await box.run({ agent: claudeCode("sonnet", { captureSessions: false }), prompt: "Write file " + i + "." });
  const { exitCode, stderr } = await box.exec("true && git add -A && git commit -qm p" + i);
  if (exitCode !== 0) throw new Error(stderr);
}
await box.close();
`

func tinyChain(b *bench) {
	b.repo("repo", plan(10, chained))
	sides := []side{b.floor("repo"), b.firstRun("repo")}
	if b.peer("@ai-hero/sandcastle") != "" {
		b.repo("peer/repo", "")
		b.write("peer/run.mjs", sandcastleScript)
		check(os.Symlink(b.peer(""), b.path("peer/node_modules")))
		sides = append(sides, func() *exec.Cmd {
			b.forget("peer/repo")
			b.write("peer/.gitconfig", b.sh("", "cat .gitconfig"))
			cmd := b.command("peer/repo", "node", "../run.mjs")
			cmd.Env = append(cmd.Env, "HOME="+b.path("peer"))
			return cmd
		})
	}
	c := race(b.Rounds, sides...)
	reportRatio("10 chained phases, tiny repo", c[1].wall, c[0].wall, "the floor", 4)
	peer := "not installed"
	if len(c) > 2 {
		if commits := b.sh("peer/repo", "git rev-list --count main..sandcastle"); commits != "10" {
			check(fmt.Errorf("the peer made %s commits", commits))
		}
		peer = ratio(c[2].wall, c[0].wall)
	}
	line("the same with Sandcastle, against the floor", peer, "", "")
}

func largeChain(b *bench) {
	b.largeRepo("repo", plan(10, chained))
	c := race(b.Rounds, b.floor("repo"), b.firstRun("repo"))
	work := fmt.Sprintf("10 chained phases, large repo (%s files)", b.sh("repo", "git ls-files | wc -l"))
	reportRatio(work, c[1].wall, c[0].wall, "the floor", 1.5)
	checkouts := len(strings.Fields(b.sh("", `find "$1" -name make.bash`, b.state)))
	report("checkouts on disk after that", fmt.Sprint(checkouts), "1", checkouts == 1)
}

func parallel(b *bench) {
	b.agent("sleep 2")
	b.repo("one", plan(1, independent))
	b.repo("many", plan(16, independent))
	c := race(b.Rounds, b.firstRun("one", "--jobs", "16"), b.firstRun("many", "--jobs", "16"))
	reportRatio("16 independent 2 s phases, `--jobs 16`", c[1].wall, c[0].wall, "one such phase", 1.3)
}

// portGate holds one port for 3 s, as a test server does.
const portGate = `gateProfiles: default: [{command: ["perl", "-MIO::Socket::INET", "-e",
	"$s = IO::Socket::INET->new(LocalAddr => '127.0.0.1:8080', Listen => 1) or die; sleep 3"]}]
`

func suites(b *bench) {
	b.agent("sleep 2")
	for dir, phases := range map[string]int{"one": 1, "many": 16} {
		b.repo(dir, plan(phases, independent))
		b.write(dir+"/phax.cue", portGate)
		b.sh(dir, "git commit -qam gate")
	}
	c := race(b.Rounds, b.firstRun("one", "--jobs", "16"), b.firstRun("many", "--jobs", "16"))
	const work = "16 independent phases: 2 s agent, 3 s gate on one port, `--jobs 16`"
	reportRatio(work, c[1].wall, c[0].wall, "one such phase and its result", 1.3)
}

func again(b *bench) {
	b.repo("floor", plan(10, chained))
	b.repo("repo", plan(10, chained))
	b.write("log/gates", "")
	const config = `gateProfiles: default: [{command: ["sh", "-c", %q]}]
security: filesystem: allowWrite: [%q]
`
	b.write("repo/phax.cue", fmt.Sprintf(config, "echo >>"+b.path("log/gates"), b.path("log")))
	b.sh("repo", "git commit -qam 'count the gates'")

	timed(b.firstRun("repo")())
	firstCalls, firstGates := b.count(".claude/calls"), b.count("log/gates")
	rerun := func() *exec.Cmd { return b.phax("repo", "run", "plan.cue") }
	timed(rerun())
	calls, gates := b.count(".claude/calls"), b.count("log/gates")

	c := race(b.Rounds, b.floor("floor"), rerun)
	reportRatio("the tiny plan again, unchanged", c[1].wall, c[0].wall, "the floor", 0.5)
	counts := fmt.Sprintf("%d and %d (first run: %d and %d)", calls, gates, firstCalls, firstGates)
	report("agent calls and gates in that", counts, "none", calls+gates == 0)
	report("agent calls for a clean phase", fmt.Sprintf("%g", float64(firstCalls)/10), "1", firstCalls == 10)
}

func memory(b *bench) {
	b.agent(`printf '{"type":"user","message":{"role":"user","content":[{"type":"tool_result","tool_use_id":"t","content":"'
head -c 200000000 /dev/zero | tr '\0' x
echo '"}]}}'`)
	b.repo("repo", plan(1, independent))
	c := race(b.Rounds, b.firstRun("repo"))[0]
	measured := megabytes(c.rss) + ", in " + duration(c.wall)
	report("peak memory, with 200 MB of agent output in one line", measured, "≤ 100 MB", c.rss <= 100e6)
}
