package check

import (
	"slices"

	"phax.dev/phax/exec/repo/record"
)

// Describe adds what the checks have found to the record of work that has passed.
func (s *Subject) Describe(rec *record.Record) {
	rec.Gates = s.Gates
	rec.TestEdits = s.testEdits
	// They come first, since a recap shows only so many.
	rec.Flags = slices.Concat(s.testFlags, s.gateFlags, rec.Flags)
}
