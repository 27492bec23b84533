package records

import (
	"cmp"

	"phax.dev/phax/cmd/internal/cli"
	"phax.dev/phax/eval"
	"phax.dev/phax/exec/engine"
	"phax.dev/phax/exec/repo/record"
	"phax.dev/phax/exec/repo/share"
	"phax.dev/phax/exec/run/status"
)

type StatusCmd struct {
	JSON bool `name:"json" help:"Print JSON."`
}

type recordsStatus struct {
	Remote      status.Text `json:"remote"`
	AutoPush    bool        `json:"autoPush"`
	Transcript  bool        `json:"transcript"`
	Records     int         `json:"records"`
	Unpushed    int         `json:"unpushed"`
	Shared      int         `json:"shared"`
	Fetched     int         `json:"fetched"`
	Diverged    int         `json:"diverged"`
	Damaged     int         `json:"damaged"`
	Checkpoints int         `json:"checkpoints"`
	Saved       int         `json:"saved"`
}

func (c *StatusCmd) Run(env *cli.Env) error {
	p, err := env.Project(eval.Overrides{})
	if err != nil {
		return err
	}
	return withShelf(env, func(e *engine.Engine, shelf *record.Shelf) error {
		checkpoints, checkpointsErr := record.Refs(env.Ctx, e.Repo, record.Unfinished)
		saved, savedErr := record.Refs(env.Ctx, e.Repo, record.Saved)
		if err := cmp.Or(checkpointsErr, savedErr); err != nil {
			return err
		}
		config, listed, count := p.Config.Records, listRecords(e.Repo, shelf), map[share.Standing]int{}
		for _, r := range listed {
			count[r.Standing]++
		}
		s := recordsStatus{
			Remote: status.Text(share.WithoutLogin(config.Remote)), AutoPush: config.AutoPush, Transcript: config.Transcript, Records: len(listed),
			Unpushed: count[share.Unpushed], Shared: count[share.Shared], Fetched: count[share.Fetched], Diverged: count[share.Diverged],
			Damaged: len(shelf.Damaged), Checkpoints: len(checkpoints), Saved: len(saved),
		}
		if c.JSON {
			return cli.PrintJSON(env, s)
		}
		env.Printf("remote:      %s\nautoPush:    %t\ntranscript:  %t\n", cmp.Or(s.Remote, "none; nothing is pushed"), s.AutoPush, s.Transcript)
		env.Printf("records:     %d (%d unpushed, %d shared, %d fetched, %d diverged)\n", s.Records, s.Unpushed, s.Shared, s.Fetched, s.Diverged)
		env.Printf("checkpoints: %d\nsaved work:  %d\n", s.Checkpoints, s.Saved)
		if s.Remote == "" {
			env.Printf("To share them: phax records init\n")
		} else if s.Unpushed > 0 {
			env.Printf("Next: phax records sync\n")
		}
		return nil
	})
}
