package record

import (
	"slices"
	"time"

	"phax.dev/phax/exec/repo/git"
)

// RepairKind says what a repair answered, and so when it is used again.
type RepairKind string

// The kinds of repair.
const (
	// Resolution settles conflicts, wherever the same ones come up again.
	Resolution RepairKind = "resolution"
	// Fix makes the work pass, whenever the same check refuses it again.
	Fix RepairKind = "fix"
	// Mend is a person's edit. It is part of the work on the base that it was made on, and on all that follow that.
	Mend RepairKind = "mend"
	// Undivided is all that a join needed, as the first format has it. It is used wherever it applies.
	Undivided RepairKind = "undivided"
)

// Repair is a change that a node needed in one situation. It is kept beside the node's first change, never in it.
type Repair struct {
	Kind RepairKind `json:"kind"`
	// Refusal is a digest of the refusal that a Fix answered.
	Refusal string `json:"refusal,omitempty"`
	// Base and Input are those of the job that it was made in.
	Base  git.ID `json:"base,omitempty"`
	Input string `json:"input"`
	// Anywhere says that a Mend was part of the node's first pass, and so belongs to it on any base.
	Anywhere bool `json:"anywhere,omitempty"`
	// Early says that a Mend came before the node's command.
	Early bool      `json:"early,omitempty"`
	Time  time.Time `json:"time"`
	Edits []Edit    `json:"edits"`
}

// Edit is a repair's change of one path.
type Edit struct {
	Path   Path     `json:"path"`
	Before git.File `json:"before,omitzero"`
	After  git.File `json:"after,omitzero"`
	// Conflict is the key of the conflict that the path had, if it had one.
	Conflict string `json:"conflict,omitempty"`
	ByPerson bool   `json:"byPerson,omitempty"`
}

// Path is a path that JSON holds even if it is not UTF-8.
type Path string

// MarshalText implements encoding.TextMarshaler.
func (p Path) MarshalText() ([]byte, error) { return []byte(escape(string(p))), nil }

// UnmarshalText implements encoding.TextUnmarshaler.
func (p *Path) UnmarshalText(text []byte) error {
	*p = Path(unescape(string(text)))
	return nil
}

// Key is the same for two repairs that make the same edits in answer to the same thing.
func (r Repair) Key() string {
	parts := []string{string(r.Kind), r.Refusal}
	for _, e := range r.Edits {
		parts = append(parts, string(e.Path), e.Conflict)
		parts = append(parts, e.Before.Mode, string(e.Before.ID), e.After.Mode, string(e.After.ID))
	}
	// A person may make the same edit again on another branch, or after taking it back.
	if r.Kind == Mend {
		parts = append(parts, r.Time.Format(time.RFC3339Nano))
	}
	return Digest(parts...)
}

// Paths returns the paths that r edits.
func (r Repair) Paths() []string {
	paths := make([]string, len(r.Edits))
	for i, e := range r.Edits {
		paths[i] = string(e.Path)
	}
	return paths
}

// Repairs is a list of repairs, the oldest first.
type Repairs []Repair

// mostByAgents bounds the fixes and resolutions that a node keeps. A person's mends all stay.
const mostByAgents = 64

// Join returns the repairs of all lists, each once.
func Join(lists ...Repairs) Repairs {
	all := slices.Concat(lists...)
	slices.SortStableFunc(all, func(a, b Repair) int { return a.Time.Compare(b.Time) })
	var kept Repairs
	seen := map[string]bool{}
	byAgents := 0
	for _, r := range slices.Backward(all) {
		key := r.Key()
		if seen[key] || r.Kind != Mend && byAgents == mostByAgents {
			continue
		}
		seen[key] = true
		if r.Kind != Mend {
			byAgents++
		}
		kept = append(kept, r)
	}
	slices.Reverse(kept)
	return kept
}

// Of returns those of one kind.
func (repairs Repairs) Of(kind RepairKind) Repairs {
	return slices.DeleteFunc(slices.Clone(repairs), func(r Repair) bool { return r.Kind != kind })
}

// blobs returns the entries of a tree that keeps the repairs' versions safe from git gc, and lets them travel.
func (repairs Repairs) blobs() (files []git.File) {
	seen := map[git.ID]bool{"": true}
	for _, r := range repairs {
		for _, e := range r.Edits {
			for _, version := range []git.File{e.Before, e.After} {
				if !seen[version.ID] && !version.IsSubmodule() {
					seen[version.ID] = true
					files = append(files, git.File{Path: "blob-" + string(version.ID), ID: version.ID})
				}
			}
		}
	}
	return files
}
