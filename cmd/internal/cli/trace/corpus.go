package trace

import (
	"bufio"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"phax.dev/phax/cmd/internal/cli"
	"phax.dev/phax/cmd/internal/trace/corpus"
	"phax.dev/phax/cmd/internal/trace/library"
	"phax.dev/phax/cmd/internal/trace/show"
	"phax.dev/phax/cmd/internal/trace/viewer"
	"phax.dev/phax/exec/fault"
)

type corpusFlags struct {
	Filter          []corpus.Filter `sep:"none" placeholder:"TEST" help:"Keep sessions with model=NAME, tool=NAME or format=NAME, or those errored or annotated. All must hold."`
	Sample          uint32          `placeholder:"N" help:"Keep the N latest."`
	MaxDepth        uint32          `placeholder:"N" help:"Go N levels down; 1 is the folder's own files."`
	TrajectoryStats bool            `xor:"corpus" help:"Add percentiles of steps, calls and tokens, and rates of forks, notes and errors."`
	JSONL           bool            `xor:"corpus" name:"jsonl" help:"Print each session's summary as a line of JSON."`
	TUI             bool            `xor:"corpus" name:"tui" help:"List the sessions, to sort and open."`
	FailOnErrored   bool            `help:"Exit 1 if a tool failed in any session, or a file cannot be read."`
}

func (f corpusFlags) hasCorpusFlag() bool {
	return len(f.Filter) > 0 || f.Sample+f.MaxDepth > 0 || f.TrajectoryStats || f.JSONL || f.TUI || f.FailOnErrored
}

func isCorpusFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

func (c *Cmd) corpus(env *cli.Env, lib library.Library, options library.Options) error {
	dir := c.Phase
	if !isCorpusFolder(dir) {
		return fault.New(fault.Invalid, "a corpus needs a folder, and %q is none", dir).Then("phax trace corpus DIR")
	}
	if c.TUI && !c.interactive(env) {
		return fault.New(fault.Invalid, "--tui needs a terminal").Then("phax trace corpus %s --jsonl", dir)
	}
	hide := show.Mask(c.Redact, !c.NoMask)
	report, err := corpus.Scan(env.Ctx, dir, corpus.Options{
		Filters:  c.Filter,
		Sample:   int(c.Sample),
		MaxDepth: int(c.MaxDepth),
		Price:    lib.Price,
		Notes:    lib.Notes,
		Mask:     hide,
	})
	if err != nil {
		return err
	}
	if c.TrajectoryStats {
		report.Stats = corpus.StatsOf(report.Sessions)
	}
	for _, problem := range report.Problems {
		env.Notef("Left out %s: %s", problem.Path, problem.Error)
	}
	switch {
	case c.TUI:
		open := func(s corpus.Session) (show.Document, error) { return lib.File(s.Path, options) }
		err = viewer.Pick(env.Ctx, corpusList(dir, report.Sessions, 0, open), viewer.Options{})
	case c.JSONL:
		out := bufio.NewWriter(env.Stdout)
		for _, s := range report.Sessions {
			s.Path = hide(s.Path)
			_ = json.NewEncoder(out).Encode(s) // Flush has the error
		}
		err = out.Flush()
	case c.JSON:
		err = cli.PrintJSON(env, report)
	default:
		env.Printf("%s", report)
	}
	if err == nil && c.FailOnErrored && report.Errored+len(report.Problems) > 0 {
		errored := show.Count(report.Errored, "session")
		unread := show.Count(len(report.Problems), "file")
		return fault.New(fault.Other, "a tool failed in %s, and %s could not be read", errored, unread).
			Then("phax trace corpus %s --filter errored --jsonl", dir)
	}
	return err
}

type sessionOpener func(corpus.Session) (show.Document, error)

// corpusList returns the sessions in the order that they have after the person has sorted them so many times.
func corpusList(dir string, sessions []corpus.Session, sorts int, open sessionOpener) viewer.List {
	orders := corpus.Orders()
	order := orders[sorts%len(orders)]
	slices.SortStableFunc(sessions, order.Compare)
	rows := [][]string{{"WHEN", "FORMAT", "STEPS", "ERRORS", "TOKENS", "COST", "PATH"}}
	for _, s := range sessions {
		path, _ := filepath.Rel(dir, s.Path)
		tokens := show.Unknown
		if s.Tokens.Known {
			tokens = show.Number(s.Tokens.Total())
		}
		rows = append(rows, []string{
			s.Modified.Format(listTime), s.Format, show.Number(s.Steps), show.Errors(s.Summary),
			tokens, show.Money(s.CostUSD), path,
		})
	}
	return viewer.List{
		Title:  fmt.Sprintf("%s by %s, in %s", show.Count(len(sessions), "session"), order.Name, dir),
		Rows:   rows,
		Open:   func(row int) (show.Document, error) { return open(sessions[row]) },
		Resort: func() viewer.List { return corpusList(dir, sessions, sorts+1, open) },
	}
}
