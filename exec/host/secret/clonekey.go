package secret

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// CloneKey is the path of a clone's own key. It is in the git directory, which
// lasts as long as the records do, and no push or fetch carries it.
type CloneKey string

// KeyOf returns the key of the clone whose shared git directory is gitDir. It may not have been made yet.
func KeyOf(gitDir string) CloneKey { return CloneKey(filepath.Join(gitDir, "phax-key")) }

// Read returns 32 bytes that serve one purpose, and say nothing of those for another.
func (k CloneKey) Read(purpose string) ([]byte, error) {
	key, err := os.ReadFile(string(k))
	if err != nil {
		return nil, err
	}
	if len(key) == 0 {
		return nil, errors.New(string(k) + " is empty")
	}
	derived := hmac.New(sha256.New, key)
	derived.Write([]byte(purpose))
	return derived.Sum(nil), nil
}

// ReadOrMake is Read after making the key if there is none.
func (k CloneKey) ReadOrMake(purpose string) ([]byte, error) {
	if _, err := os.Stat(string(k)); errors.Is(err, fs.ErrNotExist) {
		if err := k.make(); err != nil {
			return nil, err
		}
	}
	return k.Read(purpose)
}

// make links a whole file into place, so that processes which start together agree on one key.
func (k CloneKey) make() error {
	path := string(k)
	draft, err := os.CreateTemp(filepath.Dir(path), filepath.Base(path)+".*")
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(draft.Name()) }()
	_, err = draft.WriteString(rand.Text() + "\n")
	if err := errors.Join(err, draft.Sync(), draft.Close()); err != nil {
		return err
	}
	if err := os.Link(draft.Name(), path); err == nil || errors.Is(err, fs.ErrExist) {
		return nil
	}
	// Not every file system has hard links.
	return os.Rename(draft.Name(), path)
}
