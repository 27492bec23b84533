package trace

import (
	"bufio"
	"cmp"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"time"

	"phax.dev/phax/cmd/internal/cli"
	"phax.dev/phax/cmd/internal/term"
	"phax.dev/phax/cmd/internal/trace/show"
	"phax.dev/phax/cmd/internal/trace/viewer"
	"phax.dev/phax/providers/transcript"
)

// printSteps writes a line a step and, if live, goes on until it is interrupted.
func (c *Cmd) printSteps(env *cli.Env, doc show.Document) error {
	out, source := bufio.NewWriter(env.Stdout), ""
	// Counted by file, since the phases of a run grow at once.
	printed := map[string]int{}
	for changed := true; ; {
		for i := range doc.Heads() {
			part := doc.Part(i)
			if !changed || env.Ctx.Err() != nil {
				break
			} else if i-part.From < printed[part.Name] || i+1 < c.JumpTo {
				continue
			}
			printed[part.Name] = i - part.From + 1
			step, err := doc.Step(i)
			if err != nil {
				return err
			}
			if c.JSON {
				_ = json.NewEncoder(out).Encode(doc.Number(i, step, ""))
				continue
			}
			if name := doc.Source(i); name != source && name != "" {
				source = name
				_, _ = fmt.Fprintf(out, "== %s\n", term.Line(name))
			}
			_, _ = fmt.Fprintln(out, show.Line(i, step))
		}
		err := out.Flush()
		if err != nil || !c.Live {
			return cmp.Or(err, env.Ctx.Err())
		}
		select {
		case <-env.Ctx.Done():
			return env.Ctx.Err()
		case <-time.After(viewer.PollEvery):
		}
		if changed, err = doc.Refresh(); err != nil {
			return err
		}
	}
}

func (c *Cmd) printSkips(env *cli.Env, doc show.Document) error {
	skips := doc.Skips()
	if c.JSON {
		return cli.PrintJSON(env, skips)
	}
	if len(skips) == 0 {
		env.Printf("No line was skipped.\n")
	}
	for _, skip := range skips {
		at := strings.ReplaceAll(strings.Trim(fmt.Sprint(skip.Lines), "[]"), " ", ", ")
		if skip.Count > len(skip.Lines) {
			at += ", …"
		}
		env.Printf("%s: %s: %s (at %s)\n", term.Line(skip.File), skip.Reason, show.Count(skip.Count, "line"), at)
	}
	return nil
}

func (c *Cmd) printFindings(env *cli.Env, doc show.Document) error {
	findings, err := show.ScanPII(env.Ctx, doc.Transcript)
	switch {
	case err != nil:
		return err
	case c.JSON:
		return cli.PrintJSON(env, findings)
	case len(findings) == 0:
		env.Printf("Nothing found.\n")
		return nil
	}
	rows := [][]string{{"STEP", "KIND", "TEXT"}}
	for _, f := range findings {
		rows = append(rows, []string{strconv.Itoa(f.Step), f.Kind, f.Text})
	}
	env.Printf("%s", show.Table(rows))
	return nil
}

func (c *Cmd) printComparison(env *cli.Env, left, right show.Document) error {
	both := struct {
		A transcript.Summary `json:"a"`
		B transcript.Summary `json:"b"`
	}{left.Summary(left.Price), right.Summary(right.Price)}
	if c.JSON {
		return cli.PrintJSON(env, both)
	}
	env.Printf("A: %s\nB: %s\n\n%s", term.Line(left.Title), term.Line(right.Title), show.Comparison([2]string{"A", "B"}, both.A, both.B))
	return nil
}
