package main

import (
	"errors"
	"maps"
	"slices"

	"phax.dev/phax/eval"
	"phax.dev/phax/exec/engine"
	"phax.dev/phax/exec/fault"
	"phax.dev/phax/exec/repo/record"
	"phax.dev/phax/exec/run/store"
)

// withProject calls use with the configuration as it is now, and an engine for it.
func (a *app) withProject(use func(*engine.Engine, *eval.Project) error) error {
	repo, err := a.repo()
	if err != nil {
		return err
	}
	p, err := a.project(eval.Overrides{})
	if err != nil {
		return err
	}
	e := a.engineFor(repo, p.Config.Home)
	defer e.Close()
	return use(e, p)
}

// withShelf calls use with the readable records, and then names the damaged ones.
func (a *app) withShelf(use func(*engine.Engine, *record.Shelf) error) error {
	e, err := a.engine()
	if err != nil {
		return err
	}
	defer e.Close()
	shelf, err := record.ReadShelf(a.ctx, e.Repo)
	if err != nil {
		return err
	}
	err = use(e, shelf)
	return a.nameDamage(shelf.Damaged, err)
}

// nameDamage prints each damaged record, and returns what to end with after err.
func (a *app) nameDamage(damaged map[string]error, err error) error {
	if len(damaged) == 0 || errors.Is(err, a.ctx.Err()) && err != nil {
		return err
	}
	a.exitCode(err)
	for _, ref := range slices.Sorted(maps.Keys(damaged)) {
		a.exitCode(damaged[ref])
	}
	return reported(fault.Damaged)
}

// noteUnknownRun points out a --run that no run or record has. It is no error, since all may have been pruned.
func (a *app) noteUnknownRun(e *engine.Engine, shelf *record.Shelf, name string) {
	names := e.Store.Names()
	for _, records := range []map[string]*record.Record{shelf.Local, shelf.Synced} {
		for _, r := range records {
			names = append(names, r.Run, r.Plan)
		}
	}
	slices.Sort(names)
	if name != "" && !slices.Contains(names, name) {
		a.notef("%s", store.Unknown("run", name, slices.Compact(names)).Message)
	}
}
