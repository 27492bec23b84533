// Package records holds the commands that list, share and prune the records of finished work.
package records

import (
	"errors"
	"maps"
	"slices"
	"time"

	"phax.dev/phax/cmd/internal/cli"
	"phax.dev/phax/exec/action/records"
	"phax.dev/phax/exec/engine"
	"phax.dev/phax/exec/fault"
	"phax.dev/phax/exec/repo/record"
	"phax.dev/phax/exec/run/store"
)

// withShelf calls use with the readable records, and then names the damaged ones.
func withShelf(env *cli.Env, use func(*engine.Engine, *record.Shelf) error) error {
	e, err := env.Engine()
	if err != nil {
		return err
	}
	defer e.Close()
	shelf, err := record.ReadShelf(env.Ctx, e.Repo)
	if err != nil {
		return err
	}
	err = use(e, shelf)
	return nameDamage(env, shelf.Damaged, err)
}

// nameDamage prints each damaged record, and returns what to end with after err.
func nameDamage(env *cli.Env, damaged map[string]error, err error) error {
	interrupted := err != nil && errors.Is(err, env.Ctx.Err())
	if len(damaged) == 0 || interrupted {
		return err
	}
	env.ExitCode(err)
	for _, ref := range slices.Sorted(maps.Keys(damaged)) {
		env.ExitCode(damaged[ref])
	}
	return cli.Reported(fault.Damaged)
}

// noteUnknownRun points out a --run that no run or record has. It is no error, since all may have been pruned.
func noteUnknownRun(env *cli.Env, runs store.Store, shelf *record.Shelf, name string) {
	if name == "" {
		return
	}
	if known := records.KnownNames(runs, shelf); !slices.Contains(known, name) {
		env.Note(store.Unknown("run", name, known).Message)
	}
}

func localMinute(t time.Time) string { return t.Local().Format("2006-01-02 15:04") }
