// Package trace holds the commands that read transcripts.
package trace

import (
	"cmp"
	"context"
	"os"

	xterm "golang.org/x/term"

	"phax.dev/phax/cmd/internal/cli"
	"phax.dev/phax/cmd/internal/trace/export"
	"phax.dev/phax/cmd/internal/trace/library"
	"phax.dev/phax/cmd/internal/trace/show"
	"phax.dev/phax/cmd/internal/trace/viewer"
	"phax.dev/phax/exec/fault"
	"phax.dev/phax/providers/transcript"
)

// Cmd takes "corpus" as an argument rather than as a subcommand, since
// kong would then leave the flags out of "phax trace --help".
type Cmd struct {
	Target string `arg:"" optional:"" help:"A transcript file (- for stdin), a run, or the word corpus."`
	Phase  string `arg:"" optional:"" help:"A phase of the run, or the folder of the corpus."`

	Summary       bool    `xor:"mode" help:"Print counts, tokens and cost."`
	Export        *string `xor:"mode,diff" enum:"md,html,json,trajectory-openai" placeholder:"FORMAT" help:"Print the steps as md, html, json or trajectory-openai."`
	ScanPII       bool    `xor:"mode,diff" name:"scan-pii" help:"List secrets, e-mail addresses and IP addresses."`
	DebugUnknowns bool    `xor:"mode,diff" help:"List the skipped lines, with the reason."`
	Diff          string  `xor:"diff,live" placeholder:"OTHER" help:"Compare with a file, RUN or RUN:PHASE."`
	Live          bool    `xor:"mode,live" help:"Follow the transcript as it grows."`
	JumpTo        int     `placeholder:"N" help:"Start on step N."`
	JSON          bool    `help:"Print JSON."`

	Redact []string `sep:"none" placeholder:"TEXT" help:"Hide this text everywhere. May be repeated."`
	NoMask bool     `help:"Show secrets, which are masked by default."`
	NoCost bool     `help:"Leave out costs."`

	sliceFlags  `group:"Slices"`
	corpusFlags `group:"Corpus"`
}

func (*Cmd) Help() string {
	return `Opens a viewer on a terminal (? lists its keys), and else prints one line a step. The format is found from the content.

  phax trace                 pick a recent session of any agent CLI
  phax trace RUN [PHASE]     the agent calls of a run, or of one phase
  phax trace FILE --summary  counts, tokens and cost
  phax trace corpus DIR      totals over every transcript under a folder`
}

func (c *Cmd) Run(env *cli.Env) error {
	slice, err := c.slice()
	if err != nil {
		return err
	}
	lib, closeRepo := openLibrary(env, c.Redact)
	defer closeRepo()
	options := library.Options{Slice: slice, Live: c.Live, KeepSecrets: c.NoMask || c.ScanPII}
	if c.NoCost {
		lib.Price = nil
	}
	reports := c.Export != nil || c.ScanPII || c.DebugUnknowns || c.Diff != ""
	// A run may be called corpus too.
	corpus := c.Target == "corpus" && (isCorpusFolder(c.Phase) || !lib.HasRun(c.Target))
	switch {
	case corpus && (reports || c.Live || c.sliceFlags != sliceFlags{}):
		return fault.New(fault.Invalid, "a corpus takes only its own flags, --json, --redact and --no-cost").
			Then("phax trace --help")
	case corpus:
		return c.corpus(env, lib, options)
	case c.hasCorpusFlag():
		return fault.New(fault.Invalid, "that flag is for a corpus").Then("phax trace corpus DIR")
	case c.Target == "" && (reports || c.Summary):
		return fault.New(fault.Invalid, "name a transcript file or a run").Then("phax trace")
	case c.Target == "":
		return c.pick(env, lib, options)
	}
	// A read from a pipe cannot be cancelled, so a signal ends phax at once. Nothing has been written yet.
	disarm := context.AfterFunc(env.Ctx, func() { os.Exit(env.ExitCode(env.Ctx.Err())) })
	doc, err := lib.Open(c.Target, c.Phase, options)
	disarm()
	if err != nil {
		return err
	}
	if c.Diff != "" {
		return c.diff(env, lib, doc, options)
	}
	if slice != (transcript.Slice{}) && !c.Live && doc.Summary(nil).Steps == 0 {
		env.Notef("The slice is empty; the transcript has %s.", show.Count(doc.Len(), "step"))
	}
	return c.show(env, doc)
}

func (c *Cmd) show(env *cli.Env, doc show.Document) error {
	switch {
	case c.Summary && c.JSON:
		return cli.PrintJSON(env, doc.Summary(doc.Price))
	case c.Summary:
		env.Printf("%s", show.Summary(doc.Summary(doc.Price)))
		return nil
	case c.DebugUnknowns:
		return c.printSkips(env, doc)
	case c.interactive(env) && c.Export == nil && !c.ScanPII:
		return viewer.View(env.Ctx, doc, viewer.Options{Live: c.Live, Step: c.JumpTo})
	}
	defer func() {
		if n := doc.Summary(nil).SkippedLines; n > 0 {
			env.Notef("Skipped %s; --debug-unknowns says why.", show.Count(n, "line"))
		}
	}()
	switch {
	case c.ScanPII:
		return c.printFindings(env, doc)
	case c.Export != nil || c.JSON && !c.Live:
		return export.Write(env.Ctx, env.Stdout, *cmp.Or(c.Export, new("json")), doc)
	}
	return c.printSteps(env, doc)
}

func (c *Cmd) diff(env *cli.Env, lib library.Library, doc show.Document, options library.Options) error {
	other, err := lib.Open(c.Diff, "", options)
	if err != nil {
		return err
	}
	if c.interactive(env) && !c.Summary {
		return viewer.Diff(env.Ctx, doc, other)
	}
	return c.printComparison(env, doc, other)
}

func (c *Cmd) interactive(env *cli.Env) bool {
	return !c.JSON && xterm.IsTerminal(int(env.Stdout.Fd())) && os.Getenv("TERM") != "dumb"
}
