package trace

import (
	"path/filepath"
	"sync"

	"phax.dev/phax/cmd/internal/cli"
	"phax.dev/phax/cmd/internal/trace/library"
	"phax.dev/phax/cmd/internal/trace/notes"
	"phax.dev/phax/cmd/internal/trace/price"
	"phax.dev/phax/eval"
	"phax.dev/phax/eval/dag"
	"phax.dev/phax/exec/load"
	"phax.dev/phax/exec/repo/git"
	"phax.dev/phax/exec/run/store"
)

// openLibrary loads neither the catalog nor the repository until one is needed.
func openLibrary(env *cli.Env, redact []string) (lib library.Library, closeRepo func()) {
	var opened *git.Repo
	repo := sync.OnceValues(func() (repo library.Repo, err error) {
		opened, err = env.Repo()
		if err != nil {
			return repo, err
		}
		home, err := load.Home(env.Ctx, opened.Root)
		if err != nil {
			return repo, err
		}
		return library.Repo{Git: opened, Store: store.New(home, opened.Common)}, nil
	})
	catalog := func() dag.Routing {
		// Prices are the user's own, so a mistake in this folder's project does not matter.
		routing, err := load.Routing(env.Ctx, eval.UserDir())
		if err != nil {
			env.Notef("Costs are unknown, since the model catalog has errors:\n%v", err)
			return dag.Routing{}
		}
		return routing
	}
	lib = library.Library{
		Price:  price.From(catalog),
		Notes:  notes.Store(filepath.Join(eval.UserDir(), "notes")),
		Redact: redact,
		Repo:   repo,
	}
	return lib, func() {
		if opened != nil {
			opened.Close()
		}
	}
}
