package main

import (
	"bufio"
	"cmp"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"time"

	"phax.dev/phax/cmd/internal/term"
	"phax.dev/phax/cmd/internal/trace/show"
	"phax.dev/phax/cmd/internal/trace/viewer"
	"phax.dev/phax/providers/transcript"
)

// printSteps writes a line a step and, if live, goes on until it is interrupted.
func (c *traceCmd) printSteps(a *app, doc show.Document) error {
	out, source := bufio.NewWriter(a.stdout), ""
	// Counted by file, since the phases of a run grow at once.
	printed := map[string]int{}
	for changed := true; ; {
		for i := range doc.Heads() {
			part := doc.Part(i)
			if !changed || a.ctx.Err() != nil {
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
			return cmp.Or(err, a.ctx.Err())
		}
		select {
		case <-a.ctx.Done():
			return a.ctx.Err()
		case <-time.After(viewer.PollEvery):
		}
		if changed, err = doc.Refresh(); err != nil {
			return err
		}
	}
}

func (c *traceCmd) printSkips(a *app, doc show.Document) error {
	skips := doc.Skips()
	if c.JSON {
		return printJSON(a, skips)
	}
	if len(skips) == 0 {
		a.printf("No line was skipped.\n")
	}
	for _, skip := range skips {
		at := strings.ReplaceAll(strings.Trim(fmt.Sprint(skip.Lines), "[]"), " ", ", ")
		if skip.Count > len(skip.Lines) {
			at += ", …"
		}
		a.printf("%s: %s: %s (at %s)\n", term.Line(skip.File), skip.Reason, show.Count(skip.Count, "line"), at)
	}
	return nil
}

func (c *traceCmd) printFindings(a *app, doc show.Document) error {
	findings, err := show.ScanPII(a.ctx, doc.Transcript)
	switch {
	case err != nil:
		return err
	case c.JSON:
		return printJSON(a, findings)
	case len(findings) == 0:
		a.printf("Nothing found.\n")
		return nil
	}
	rows := [][]string{{"STEP", "KIND", "TEXT"}}
	for _, f := range findings {
		rows = append(rows, []string{strconv.Itoa(f.Step), f.Kind, f.Text})
	}
	a.printf("%s", show.Table(rows))
	return nil
}

func (c *traceCmd) printComparison(a *app, left, right show.Document) error {
	both := struct {
		A transcript.Summary `json:"a"`
		B transcript.Summary `json:"b"`
	}{left.Summary(left.Price), right.Summary(right.Price)}
	if c.JSON {
		return printJSON(a, both)
	}
	a.printf("A: %s\nB: %s\n\n%s", term.Line(left.Title), term.Line(right.Title), show.Comparison([2]string{"A", "B"}, both.A, both.B))
	return nil
}
