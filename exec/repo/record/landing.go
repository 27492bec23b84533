package record

import (
	"cmp"

	"phax.dev/phax/exec/repo/git"
)

// Landing is what the base's history says of a phase's work.
type Landing struct {
	// Landed says that the base has taken the work, so that it adds nothing.
	Landed bool `json:"landed,omitempty"`
	// Rulings are what people have answered where history could not tell.
	Rulings []Ruling `json:"rulings,omitempty"`
}

// Ruling says whether the work counts as landed after a commit of the base.
type Ruling struct {
	Commit git.ID `json:"commit"`
	Landed bool   `json:"landed"`
}

// FirstBase returns a commit that the work cannot have landed before.
func (r *Record) FirstBase() git.ID { return cmp.Or(r.Origin, r.Source.Start) }
