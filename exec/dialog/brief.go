package dialog

import (
	"context"
	"slices"
	"strings"

	"phax.dev/phax/exec/guard"
	"phax.dev/phax/exec/orient"
	"phax.dev/phax/exec/prompt"
	"phax.dev/phax/exec/repo/git"
	"phax.dev/phax/exec/repo/record"
)

// mostSides bounds the phases that a repairer is told of.
const mostSides = 8

// brief returns all that a new session must know.
func (d *Dialog) brief(ctx context.Context) (prompt.Brief, error) {
	needs, err := d.needs()
	if err != nil {
		return prompt.Brief{}, err
	}
	job := d.Job
	brief := prompt.Brief{
		Plan:    job.Plan.Name,
		Context: job.Plan.Context,
		Phase:   job.Phase,
		Gates:   job.Gates(),
		Protect: job.Config.Protect,
		Needs:   needs,
		Earlier: d.Handoff,
	}
	switch d.role {
	case Author:
		brief.Orientation = orient.ForPhase(ctx, d.Work)
	case Repairer:
		brief.Needs = needs[:min(len(needs), mostSides)]
	}
	return brief, nil
}

// needs returns the phases that the work builds on, those that changed a conflicted path first.
func (d *Dialog) needs() ([]prompt.Need, error) {
	var involved, others []prompt.Need
	for _, need := range d.Job.Needs {
		rec, err := record.Load(d.Repo, string(need.Record))
		if err != nil {
			return nil, err
		}
		told := prompt.Need{ID: need.ID, Title: need.Title, Intent: clip(need.Intent)}
		if rec != nil {
			told.Handoff = rec.Handoff
		}
		if rec != nil && slices.ContainsFunc(rec.Changes, d.isConflicted) {
			involved = append(involved, told)
		} else {
			others = append(others, told)
		}
	}
	return slices.Concat(involved, others), nil
}

func (d *Dialog) isConflicted(change git.Change) bool {
	return guard.Involves(d.Conflicts, change.Path)
}

// clip bounds a text that goes into other prompts.
func clip(text string) string {
	const most = 64 << 10
	if len(text) <= most {
		return text
	}
	return strings.ToValidUTF8(text[:most/2]+"\n[...]\n"+text[len(text)-most/2:], "")
}
