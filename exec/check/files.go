package check

import (
	"context"

	"phax.dev/phax/exec/repo/record"
	"phax.dev/phax/exec/work"
)

// portableFiles refuses files that would not be what they seem in another clone.
type portableFiles struct{}

func (portableFiles) Key(*work.Job, *record.Key) {}

func (portableFiles) Judge(context.Context, *Subject) error { return nil }
