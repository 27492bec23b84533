package store

import (
	"os"
	"path/filepath"
	"time"

	"phax.dev/phax/exec/fault"
	"phax.dev/phax/exec/run/state"
)

// Tell gives a run a person's approval or answer. If another process holds the
// run's lock, the signal is left for it to Collect, and live is true.
func (s Store) Tell(name string, sig state.Signal) (live bool, err error) {
	j, err := s.Open(name)
	if err == nil {
		defer j.Close()
		_, err = j.Dispatch(sig)
		return false, err
	}
	if fault.From(err).Kind != fault.Locked {
		return false, err
	}
	letter := filepath.Join(s.RunDir(name), "inbox", Stamp(time.Now())+".json")
	return true, WriteJSON(letter, entry{Version: Version, Signal: sig})
}

// Collect hands each posted signal to dispatch, the oldest first, and then removes it.
func (j *Journal) Collect(dispatch func(state.Signal) error) error {
	inbox := filepath.Join(j.Dir(), "inbox")
	letters, _ := os.ReadDir(inbox)
	for _, letter := range letters {
		path := filepath.Join(inbox, letter.Name())
		if filepath.Ext(path) != ".json" {
			continue
		}
		text, err := os.ReadFile(path)
		if err != nil {
			return err
		}
		if e, err := readEntry(text); err == nil {
			switch e.Signal.Event.(type) {
			case state.Approved, state.Answered:
				if err := dispatch(e.Signal); err != nil {
					return err
				}
			}
		}
		if err := os.Remove(path); err != nil {
			return err
		}
	}
	return nil
}
