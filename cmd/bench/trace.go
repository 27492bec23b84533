package main

import (
	"encoding/json"
	"fmt"
	"os/exec"
)

func init() {
	register(row{"trace", "speed", 100, traceOne})
	register(row{"corpus", "speed", 110, traceMany})
}

// sessionsDir is where ccusage looks, under HOME.
const sessionsDir = ".claude/projects/shop"

func traceOne(b *bench) {
	path := b.path(sessionsDir, "session.jsonl")
	tokens := writeSession(path, 0, 200e6)
	b.raceCcusage("`trace --summary`, 200 MB", tokens, 3, "trace", path, "--summary", "--json")
}

func traceMany(b *bench) {
	var tokens int64
	for i := range 2000 {
		tokens += writeSession(b.path(sessionsDir, fmt.Sprintf("session-%d.jsonl", i)), i, 100e3)
	}
	b.raceCcusage("`trace corpus`, 2000 files of 100 kB", tokens, 2, "trace", "corpus", sessionsDir, "--json")
}

// raceCcusage compares CPU time, once both programs have counted the output tokens right.
func (b *bench) raceCcusage(work string, tokens int64, times int, args ...string) {
	sides := []side{b.same("", args...)}
	if peer := b.peer(".bin/ccusage"); peer != "" {
		sides = append(sides, func() *exec.Cmd { return b.command("", peer, "daily", "--offline", "--json") })
	}
	for _, s := range sides {
		var counted struct {
			Tokens struct{ Output int64 }
			Totals struct{ OutputTokens int64 }
		}
		check(json.Unmarshal([]byte(output(s())), &counted))
		if got := counted.Tokens.Output + counted.Totals.OutputTokens; got != tokens {
			check(fmt.Errorf("%s counts %d output tokens, not %d", s(), got, tokens))
		}
	}
	c := race(b.Rounds, sides...)
	target := fmt.Sprintf("≤ 1/%d of ccusage", times)
	memory := megabytes(c[0].rss)
	if len(c) == 1 {
		line(work+", CPU", duration(c[0].cpu), target, "ccusage is not installed")
	} else {
		report(work+", CPU", ratio(c[0].cpu, c[1].cpu), target, int64(c[0].cpu)*int64(times) <= int64(c[1].cpu))
		memory += " (ccusage " + megabytes(c[1].rss) + ")"
	}
	report(work+", peak memory", memory, "≤ 60 MB", c[0].rss <= 60e6)
}
