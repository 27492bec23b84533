package record

import (
	"slices"
	"strings"

	"phax.dev/phax/exec/repo/git"
	"phax.dev/phax/exec/run/state"
)

// A join's and a command's mends outlive its definition, so its record under another definition may lack one.
// To find that out from the records would take a search for every cached node. So one ref of
// each such node lists the keys of the mends in its newest record. Nothing is lost with that ref.
const mended = "refs/phax/mended/"

func (r *Record) mendedRef() string { return mended + r.Plan + "/" + r.Node }

func (r *Record) mendKeys() (keys []string) {
	for _, mend := range r.Repairs.Of(Mend) {
		keys = append(keys, mend.Key())
	}
	return keys
}

// listMends returns the update that makes the list that of r, if any is needed.
func (r *Record) listMends(repo *git.Repo) ([]git.Update, error) {
	if r.Kind == state.AgentPhase {
		return nil, nil
	}
	keys := strings.Join(r.mendKeys(), "\n")
	listed, err := repo.Read(r.mendedRef())
	if err != nil || string(listed.Data) == keys {
		return nil, err
	}
	if keys == "" {
		return []git.Update{{Ref: r.mendedRef()}}, nil
	}
	list, err := repo.WriteBlob(strings.NewReader(keys))
	return []git.Update{{Ref: r.mendedRef(), To: list}}, err
}

// allMendKeys returns the keys of r's mends, and of those that its node has had since under other definitions.
func (r *Record) allMendKeys(repo *git.Repo) ([]string, error) {
	if r.Kind == state.AgentPhase {
		return r.mendKeys(), nil
	}
	listed, err := repo.Read(r.mendedRef())
	return append(r.mendKeys(), strings.Fields(string(listed.Data))...), err
}

func (r *Record) knowsAll(mends []string) bool {
	known := r.mendKeys()
	return !slices.ContainsFunc(mends, func(key string) bool { return !slices.Contains(known, key) })
}
