package check

import "phax.dev/phax/exec/repo/record"

// Describe adds what the checks have found to the record of work that has passed.
func (s *Subject) Describe(rec *record.Record) {
	rec.Gates = s.Gates
}
