package records

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"phax.dev/phax/cmd/internal/cli"
	"phax.dev/phax/cmd/internal/report"
	"phax.dev/phax/cmd/internal/trace/show"
	"phax.dev/phax/exec/engine"
	"phax.dev/phax/exec/repo/git"
	"phax.dev/phax/exec/repo/record"
	"phax.dev/phax/exec/repo/share"
	"phax.dev/phax/exec/run/state"
)

type ListCmd struct {
	Only string `name:"run" placeholder:"RUN" help:"Only the records of this run or plan."`
	JSON bool   `name:"json" help:"Print JSON."`
}

// listedRecord is the record that counts for a definition.
type listedRecord struct {
	Record   git.ID         `json:"record"`
	Ref      string         `json:"ref"`
	Plan     string         `json:"plan"`
	Run      string         `json:"run"`
	Phase    string         `json:"phase"`
	Outcome  state.Outcome  `json:"outcome"`
	Commit   git.ID         `json:"commit"`
	Model    string         `json:"model,omitempty"`
	CostUSD  float64        `json:"costUSD"`
	Time     time.Time      `json:"time"`
	Standing share.Standing `json:"standing"`
}

func (c *ListCmd) Run(env *cli.Env) error {
	return withShelf(env, func(e *engine.Engine, shelf *record.Shelf) error {
		noteUnknownRun(env, e, shelf, c.Only)
		listed := slices.DeleteFunc(listRecords(e.Repo, shelf), func(r listedRecord) bool { return c.Only != "" && c.Only != r.Run && c.Only != r.Plan })
		if c.JSON {
			return cli.PrintJSON(env, listed)
		}
		if len(listed) == 0 {
			env.Notef("no records")
			return nil
		}
		rows := [][]string{{"RECORD", "RUN", "PHASE", "COMMIT", "MODEL", "COST", "TIME", "SYNC"}}
		for _, r := range listed {
			rows = append(rows, []string{
				r.Record.Short(), r.Run, r.Phase, r.Commit.Short(), cmp.Or(r.Model, "-"),
				report.Money(r.CostUSD), r.Time.Local().Format("2006-01-02 15:04"), string(r.Standing),
			})
		}
		env.Printf("%s", show.Table(rows))
		return nil
	})
}

// listRecords returns the latest first. A record whose history is damaged joins the shelf's damaged ones.
func listRecords(repo *git.Repo, shelf *record.Shelf) []listedRecord {
	records := maps.Clone(shelf.Synced)
	maps.Copy(records, shelf.Local)
	listed := []listedRecord{}
	for name, r := range records {
		ref := record.Synced + name
		if r.Trusted {
			ref = record.Local + name
		}
		standing, err := share.Compare(repo, shelf.Local[name], shelf.Synced[name])
		if err != nil {
			shelf.Damaged[ref] = err
			continue
		}
		listed = append(listed, listedRecord{r.ID, ref, r.Plan, r.Run, r.Node, r.Outcome, r.Commit, r.Model, r.Usage.CostUSD, r.Time, standing})
	}
	slices.SortFunc(listed, func(a, b listedRecord) int { return cmp.Or(b.Time.Compare(a.Time), strings.Compare(a.Ref, b.Ref)) })
	return listed
}
