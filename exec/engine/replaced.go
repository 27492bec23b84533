package engine

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"phax.dev/phax/exec/fault"
	"phax.dev/phax/exec/repo/git"
	"phax.dev/phax/exec/repo/record"
	"phax.dev/phax/exec/run/state"
	"phax.dev/phax/exec/run/store"
)

// warnOfReplacedWork names the phases whose work is no longer what the earlier run of
// this name had, because a run of another name has done them again. again runs the plan.
func (e *Engine) warnOfReplacedWork(p *Prediction, earlier *state.Run, again string) error {
	spec := p.maker.spec
	phasesByRun := map[string][]string{}
	var overwritten []time.Time
	for _, f := range p.Forecasts {
		before := earlier.Node(f.ID)
		if f.Kind != state.AgentPhase || f.Outcome == state.Ran || before == nil || before.Result == nil {
			continue
		}
		other, overwrites, err := otherWork(e.Repo, record.Name(spec.Plan.Name, f.ID, f.Definition), before.Result)
		if err != nil {
			return err
		}
		if other == nil || other.Run == spec.Name {
			continue
		}
		phasesByRun[other.Run] = append(phasesByRun[other.Run], f.ID)
		if !overwrites.IsZero() {
			overwritten = append(overwritten, overwrites)
		}
	}
	// If no record was overwritten, the work differs because the plan does.
	if len(overwritten) == 0 {
		return nil
	}
	for _, run := range slices.Sorted(maps.Keys(phasesByRun)) {
		const replaced = "warning: run %s has replaced the work of %s, and this run now uses that work"
		e.Notify(fmt.Sprintf(replaced, run, strings.Join(fault.FirstFew(phasesByRun[run]), ", ")))
	}
	justBefore := slices.MinFunc(overwritten, time.Time.Compare).Add(-time.Microsecond)
	e.Notify("To go back to this run's own, now or later: " + again + " --restore " + store.Stamp(justBefore))
	return nil
}

// otherWork returns the first record of the latest work under a name, or nil if that is the work of own.
// If a record of own was replaced on the way to it, overwrites says when.
func otherWork(repo *git.Repo, name string, own *state.Result) (first *record.Record, overwrites time.Time, err error) {
	// An unchanged run pays for no more than this.
	holder, err := repo.Read(record.Local + name)
	if err != nil || string(holder.ID) == own.Record {
		return nil, overwrites, err
	}
	latest, err := record.Find(repo, name)
	if err != nil || latest == nil || latest.WorkID == own.WorkID {
		return nil, overwrites, err
	}
	history, err := latest.History(repo)
	if err != nil {
		return nil, overwrites, err
	}
	if i := slices.IndexFunc(history, func(r *record.Record) bool { return r.WorkID == own.WorkID }); i > 0 {
		overwrites = history[i-1].Time
	}
	for _, r := range history {
		if r.WorkID != latest.WorkID {
			break
		}
		first = r
	}
	return first, overwrites, nil
}
