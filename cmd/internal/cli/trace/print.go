package trace

import (
	"bufio"
	"context"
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
	p := &stepPrinter{Cmd: c, doc: doc, out: bufio.NewWriter(env.Stdout), printed: map[string]int{}}
	if err := p.printNew(env.Ctx); err != nil {
		return err
	}
	for c.Live {
		select {
		case <-env.Ctx.Done():
			return env.Ctx.Err()
		case <-time.After(viewer.PollEvery):
		}
		changed, err := p.doc.Refresh()
		if err == nil && changed {
			err = p.printNew(env.Ctx)
		}
		if err != nil {
			return err
		}
	}
	return env.Ctx.Err()
}

type stepPrinter struct {
	*Cmd
	doc show.Document
	// out keeps its first error for Flush.
	out *bufio.Writer
	// printed counts the steps by file, since the phases of a run grow at once.
	printed map[string]int
	// source is the last that has had a heading.
	source string
}

// printNew prints the steps that have not been printed yet.
func (p *stepPrinter) printNew(ctx context.Context) error {
	for i := range p.doc.Heads() {
		if ctx.Err() != nil {
			break
		}
		part := p.doc.Part(i)
		if i-part.From < p.printed[part.Name] || i+1 < p.JumpTo {
			continue
		}
		p.printed[part.Name] = i - part.From + 1
		if err := p.print(i); err != nil {
			return err
		}
	}
	return p.out.Flush()
}

func (p *stepPrinter) print(i int) error {
	step, err := p.doc.Step(i)
	if err != nil {
		return err
	}
	if p.JSON {
		_ = json.NewEncoder(p.out).Encode(p.doc.Number(i, step, ""))
		return nil
	}
	if name := p.doc.Source(i); name != p.source && name != "" {
		p.source = name
		_, _ = fmt.Fprintf(p.out, "== %s\n", term.Line(name))
	}
	_, _ = fmt.Fprintln(p.out, show.Line(i, step))
	return nil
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
	env.Printf("A: %s\nB: %s\n\n", term.Line(left.Title), term.Line(right.Title))
	env.Printf("%s", show.Comparison([2]string{"A", "B"}, both.A, both.B))
	return nil
}
