package settings

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"phax.dev/phax/eval"
	"phax.dev/phax/eval/dag"
	"phax.dev/phax/exec/repo/git/gittest"
	"phax.dev/phax/exec/repo/record/recordtest"
)

func TestMain(m *testing.M) { gittest.Main(m) }

func TestSetRecordsHoldsOrChangesNothing(t *testing.T) {
	const override = "records: autoPush: false\n"
	for name, c := range map[string]struct {
		// A file that is "" does not exist.
		config, local string
		holds         bool
	}{
		"a new file":             {holds: true},
		"a file with a comment":  {config: "// Mine.\n", holds: true},
		"overridden":             {config: "// Mine.\n", local: override},
		"a new file, overridden": {local: override},
	} {
		t.Run(name, func(t *testing.T) {
			repo := recordtest.New(t)
			t.Setenv("PHAX_HOME", t.TempDir())
			path := filepath.Join(repo.Root, "phax.cue")
			for file, text := range map[string]string{"phax.cue": c.config, "phax.local.cue": c.local} {
				if text != "" {
					repo.Check(os.WriteFile(filepath.Join(repo.Root, file), []byte(text), 0o644))
				}
			}
			p, err := eval.Open(repo.Root, eval.Overrides{})
			repo.Check(err)
			want := dag.Records{Remote: "../records.git", AutoPush: true}

			changed, err := SetRecords(t.Context(), repo.Repo, p, path, want)
			if changed != c.holds || (err == nil) != c.holds {
				t.Fatalf("changed is %t, with the error %v", changed, err)
			}
			text, exists, err := readIfAny(path)
			repo.Check(err)
			if !c.holds {
				if string(text) != c.config || exists != (c.config != "") {
					t.Errorf("the file was not put back: it holds %q", text)
				}
				return
			}
			p, err = eval.Open(repo.Root, eval.Overrides{})
			repo.Check(err)
			if p.Config.Records != want || !strings.Contains(string(text), c.config) {
				t.Errorf("got %+v from %q", p.Config.Records, text)
			}
		})
	}
}
