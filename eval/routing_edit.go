package eval

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"phax.dev/phax/eval/diag"
)

// ProvidersFile returns the path of the user's providers file and what it holds, if it exists.
func ProvidersFile() (path string, content []byte, err error) {
	var ignored diag.List
	stem := filepath.Join(UserDir(), providerSettings.file)
	path = cmp.Or(findFile(stem, &ignored), stem+".cue")
	content, err = os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	return path, content, err
}
