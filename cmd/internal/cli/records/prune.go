package records

import (
	"strconv"
	"strings"
	"time"

	"phax.dev/phax/cmd/internal/cli"
	"phax.dev/phax/exec/action/records"
	"phax.dev/phax/exec/engine"
	"phax.dev/phax/exec/fault"
	"phax.dev/phax/exec/repo/git"
	"phax.dev/phax/exec/repo/record"
)

type PruneCmd struct {
	OlderThan string `default:"30d" placeholder:"AGE" help:"Keep what is younger: days such as ${default}, a duration such as 12h, or 0."`
	Only      string `name:"run" placeholder:"RUN" help:"Drop only what this run made."`
	Saved     bool   `help:"Also drop work that was set aside under refs/phax/saved/. Nothing else holds it."`
	DryRun    bool   `help:"Only list what would go."`
	JSON      bool   `name:"json" help:"Print JSON."`
}

type pruneReport struct {
	DryRun bool     `json:"dryRun"`
	Refs   []string `json:"refs"`
}

func (c *PruneCmd) Run(env *cli.Env) error {
	age, err := parseAge(c.OlderThan)
	if err != nil {
		return err
	}
	return withShelf(env, func(e *engine.Engine, shelf *record.Shelf) error {
		deletions, err := records.Prune(env.Ctx, e, shelf, records.Pruning{
			Pruning: record.Pruning{Before: time.Now().Add(-age), Run: c.Only, Saved: c.Saved},
			DryRun:  c.DryRun,
		})
		if len(deletions) == 0 {
			noteUnknownRun(env, e.Store, shelf, c.Only)
		}
		if err != nil {
			return err
		}
		return c.print(env, deletions)
	})
}

func (c *PruneCmd) print(env *cli.Env, deletions []git.Update) error {
	if c.JSON {
		refs := []string{}
		for _, d := range deletions {
			refs = append(refs, d.Ref)
		}
		return cli.PrintJSON(env, pruneReport{DryRun: c.DryRun, Refs: refs})
	}
	for _, d := range deletions {
		env.Printf("%s %s\n", d.From.Short(), d.Ref)
	}
	switch {
	case len(deletions) == 0:
		env.Printf("Nothing to prune.\n")
	case c.DryRun:
		env.Printf("Would drop %d.\n", len(deletions))
	default:
		env.Printf("Dropped %d. git gc frees the space.\n", len(deletions))
	}
	return nil
}

func parseAge(text string) (time.Duration, error) {
	age, err := time.ParseDuration(text)
	if count, inDays := strings.CutSuffix(text, "d"); inDays {
		var days uint64
		days, err = strconv.ParseUint(count, 10, 16)
		age = time.Duration(days) * 24 * time.Hour
	}
	if err != nil || age < 0 {
		return 0, fault.New(fault.Invalid, "--older-than %q is not an age such as 30d or 12h", text).
			Then("phax records prune --help")
	}
	return age, nil
}
