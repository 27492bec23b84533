package outside

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
)

const (
	// keyName is the file that holds a clone's key. It is in the git directory, which lasts as long as
	// the records do, and no push or fetch carries it.
	keyName = "phax-key"
	// maxFilesRead keeps a copied folder of dependencies from being read at each run.
	maxFilesRead = 100
)

// Secrets returns one fingerprint of files, which are relative to root. It may be published: without
// the key, which is kept in gitDir, not even a right guess at their content can be confirmed.
func Secrets(root string, files []string, gitDir string) string {
	if len(files) == 0 {
		return ""
	}
	key, err := keyIn(gitDir)
	limit := int64(maxRead)
	if err != nil || len(files) > maxFilesRead {
		limit = 0
	}
	digest := hmac.New(sha256.New, key)
	for _, file := range slices.Compact(slices.Sorted(slices.Values(files))) {
		path := filepath.Join(root, file)
		// A file that is no link has no target.
		target, _ := os.Readlink(path)
		mark, _ := fingerprint(path, limit)
		_, _ = fmt.Fprintf(digest, "%q %q %s\n", file, target, mark)
	}
	return hex.EncodeToString(digest.Sum(nil))
}

// keyIn returns the key that dir holds, after making one if there is none.
func keyIn(dir string) ([]byte, error) {
	path := filepath.Join(dir, keyName)
	if _, err := os.Stat(path); err != nil {
		if err := makeKey(path); err != nil {
			return nil, err
		}
	}
	key, err := os.ReadFile(path)
	if err == nil && len(key) == 0 {
		return nil, fmt.Errorf("%s is empty", path)
	}
	return key, err
}

// makeKey links a whole file into place, so that processes which start together agree on one key.
func makeKey(path string) error {
	draft, err := os.CreateTemp(filepath.Dir(path), keyName+".*")
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(draft.Name()) }()
	_, err = draft.WriteString(rand.Text() + "\n")
	if err := errors.Join(err, draft.Close()); err != nil {
		return err
	}
	if err := os.Link(draft.Name(), path); !errors.Is(err, os.ErrExist) {
		return err
	}
	return nil
}
