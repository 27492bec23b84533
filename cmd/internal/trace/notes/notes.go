// Package notes keeps people's notes on steps. They are filed by the transcript's
// content, so they follow a file that is moved or that grows.
package notes

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/gofrs/flock"
	"github.com/google/renameio/v2"

	"phax.dev/phax/providers/transcript"
)

// Store is the folder of the notes.
type Store string

const version = 1

// page holds the notes on files that start with the same step.
type page struct {
	Version int    `json:"version"`
	Notes   []note `json:"notes"`
}

type note struct {
	// Step counts from the start of its file.
	Step        int    `json:"step"`
	Fingerprint string `json:"fingerprint"`
	Text        string `json:"text"`
}

func (s Store) open(t *transcript.Transcript, part transcript.Part) (path string, p page, err error) {
	name, err := t.Fingerprint(part.From)
	if err != nil {
		return "", p, err
	}
	path = filepath.Join(string(s), name+".json")
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return path, page{Version: version, Notes: []note{}}, nil
	}
	if err == nil {
		err = json.Unmarshal(data, &p)
	}
	if err == nil && p.Version != version {
		err = fmt.Errorf("format version %d is not known to this phax", p.Version)
	}
	if err != nil {
		err = fmt.Errorf("the notes in %s cannot be read: %w", path, err)
	}
	return path, p, err
}

// Load returns the notes on t, by step.
func (s Store) Load(t *transcript.Transcript) (map[int]string, error) {
	notes := map[int]string{}
	if _, err := os.Stat(string(s)); err != nil {
		return notes, nil
	}
	for next := 0; next < t.Len(); {
		part := t.Part(next)
		_, p, err := s.open(t, part)
		if err != nil {
			return notes, err
		}
		for _, n := range p.Notes {
			if i := part.From + n.Step; n.Step >= 0 && i < part.To {
				if fingerprint, _ := t.Fingerprint(i); fingerprint == n.Fingerprint {
					notes[i] = n.Text
				}
			}
		}
		next = part.To
	}
	return notes, nil
}

// Set saves the note on step i. An empty text removes it.
func (s Store) Set(t *transcript.Transcript, i int, text string) error {
	if err := os.MkdirAll(string(s), 0o700); err != nil {
		return err
	}
	lock := flock.New(filepath.Join(string(s), "lock"))
	if err := lock.Lock(); err != nil {
		return err
	}
	defer func() { _ = lock.Close() }()
	part := t.Part(i)
	path, p, err := s.open(t, part)
	fingerprint, stepErr := t.Fingerprint(i)
	if err := errors.Join(err, stepErr); err != nil {
		return err
	}
	onThisStep := func(n note) bool { return n.Step == i-part.From && n.Fingerprint == fingerprint }
	p.Notes = slices.DeleteFunc(p.Notes, onThisStep)
	if text != "" {
		p.Notes = append(p.Notes, note{i - part.From, fingerprint, text})
	}
	data, err := json.MarshalIndent(p, "", "  ")
	if err != nil {
		return err
	}
	return renameio.WriteFile(path, append(data, '\n'), 0o600)
}
