//go:build toolchains

package toolchains

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/rogpeppe/go-internal/testscript"
)

// phaxAdds covers what phax itself adds to the user's repository.
const phaxAdds = "project/.git/{objects,{,logs/}refs/{phax,heads/phax}}/**"

// snapshot remembers all that is in the home folder: the checkout, its .git and the caches.
func snapshot(ts *testscript.TestScript, _ bool, _ []string) {
	text, err := json.Marshal(describeHome(ts))
	ts.Check(err)
	ts.Check(os.WriteFile(snapshotFile(ts), text, 0o644))
}

// unchanged fails unless the home folder is as the snapshot has it.
func unchanged(ts *testscript.TestScript, _ bool, _ []string) {
	var before map[string]string
	ts.Check(json.Unmarshal([]byte(ts.ReadFile(snapshotFile(ts))), &before))
	after := describeHome(ts)

	var changes []string
	for name, description := range before {
		if after[name] != description {
			changes = append(changes, "changed or removed: "+name)
		}
	}
	for name := range after {
		if before[name] == "" && !doublestar.MatchUnvalidated(phaxAdds, name) {
			changes = append(changes, "added: "+name)
		}
	}
	if len(changes) > 0 {
		slices.Sort(changes)
		ts.Fatalf("the user's files differ:\n%s", strings.Join(changes, "\n"))
	}
}

func snapshotFile(ts *testscript.TestScript) string {
	return filepath.Join(ts.Getenv("WORK"), "snapshot.json")
}

// describeHome describes each entry by its path in the home folder, apart from phax's state and worktrees.
func describeHome(ts *testscript.TestScript) map[string]string {
	home := os.DirFS(ts.Getenv("HOME"))
	entries := map[string]string{}
	ts.Check(fs.WalkDir(home, ".", func(name string, _ fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if name == ".phax" || name == "project/.git/worktrees" {
			return fs.SkipDir
		}
		entries[name], err = describe(home, name)
		return err
	}))
	return entries
}

// describe returns an entry's mode, with a file's hash or a link's target.
func describe(home fs.FS, name string) (string, error) {
	info, err := fs.Lstat(home, name)
	if err != nil {
		return "", err
	}
	switch mode := info.Mode(); mode.Type() {
	case 0:
		content, err := fs.ReadFile(home, name)
		return fmt.Sprintf("%v %x", mode, sha256.Sum256(content)), err
	case fs.ModeSymlink:
		target, err := fs.ReadLink(home, name)
		return "link to " + target, err
	default:
		return mode.String(), nil
	}
}
