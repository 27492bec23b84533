package remote

import (
	"cmp"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"phax.dev/phax/eval/stored"
	"phax.dev/phax/exec/fault"
	"phax.dev/phax/exec/run/state"
	"phax.dev/phax/exec/run/store"
)

// claim is the coordinator's note of a job that is out. It is stored before the job
// leaves and removed once all is back, so that resume finds what a crash left running.
type claim struct {
	Ticket
	Node string `json:"node"`
	// Work is a digest of what the job was asked to do.
	Work string `json:"work"`
	// LogStart is where the job's part of the node's log begins.
	LogStart int64 `json:"logStart"`
	// Counted holds, by attempt, how many events have had their cost counted.
	Counted map[string]int `json:"counted,omitempty"`
	// Last is the latest of them, which a crash may have kept from the journal.
	Last lastCounted `json:"last,omitzero"`
}

type lastCounted struct {
	Attempt string    `json:"attempt"`
	Time    time.Time `json:"time"`
}

// claims is the folder of one run's claims. It stays until their refs are gone too.
type claims string

func claimsOf(s store.Store, run string) claims {
	return claims(filepath.Join(s.RunDir(run), "remote"))
}

func (dir claims) path(node string) string { return filepath.Join(string(dir), node+".json") }

func (dir claims) save(c *claim) error { return store.WriteJSON(dir.path(c.Node), c) }

// load returns a node's claim, or nil.
func (dir claims) load(node string) (*claim, error) {
	text, err := os.ReadFile(dir.path(node))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	c := &claim{Counted: map[string]int{}}
	err = cmp.Or(json.Unmarshal(text, c), stored.Claim.Check(text))
	if err == nil && c.Format == Format && c.Node == node && strings.HasPrefix(c.Ref, jobRefs) {
		return c, nil
	}
	stop := fault.New(fault.Damaged, "%s is damaged, or from another release of phax: "+
		"delete it, and the phase goes on from its saved work", dir.path(node))
	if err != nil {
		stop.Detail = err.Error()
	}
	return nil, stop
}

func (dir claims) all() ([]*claim, error) {
	entries, _ := os.ReadDir(string(dir))
	var all []*claim
	for _, e := range entries {
		if node, ok := strings.CutSuffix(e.Name(), ".json"); ok {
			c, err := dir.load(node)
			if err != nil {
				return nil, err
			}
			if c != nil {
				all = append(all, c)
			}
		}
	}
	return all, nil
}

// reconcile takes back the last count if a crash kept that call from the journal. A journal
// that began after the count belongs to a later run of the plan, and says nothing about it.
func (c *claim) reconcile(journal []state.Signal) {
	if c.Last.Time.IsZero() || len(journal) == 0 || journal[0].Time.After(c.Last.Time) {
		return
	}
	isLastCall := func(sig state.Signal) bool {
		_, finished := sig.Event.(state.CallFinished)
		return finished && sig.Node == c.Node && !sig.Time.Before(c.Last.Time)
	}
	if !slices.ContainsFunc(journal, isLastCall) {
		c.Counted[c.Last.Attempt]--
	}
	c.Last = lastCounted{}
}
