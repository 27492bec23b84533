package draft

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

func usualPath(root, name string) string { return filepath.Join(root, "plans", name+".cue") }

// Save writes the draft to path, by default plans/NAME.cue under root, and returns where it went.
// It overwrites nothing: if the name is taken, it uses one beside it.
func (d Draft) Save(root, path string) (string, error) {
	path = cmp.Or(path, usualPath(root, cmp.Or(d.Plan.Name, "draft")))
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return "", err
	}
	for {
		f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
		if errors.Is(err, fs.ErrExist) {
			path = strings.TrimSuffix(path, ".cue") + "-new.cue"
			continue
		}
		if err != nil {
			return "", err
		}
		_, err = f.WriteString(d.Text)
		return path, errors.Join(err, f.Close())
	}
}
