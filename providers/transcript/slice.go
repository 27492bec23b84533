package transcript

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"time"
)

// ErrNoTimes is the cause when a slice by time cannot be made.
var ErrNoTimes = errors.New("the transcript has no times")

// Slice picks a part of a transcript. A zero field sets no bound.
type Slice struct {
	// From is the first step and To is one past the last.
	From, To int
	// After and Before count from the first step that has a time.
	After, Before time.Duration
}

func (s Slice) timed() bool { return s.After > 0 || s.Before > 0 }

func (s Slice) outside(t *Transcript) []bool {
	if s == (Slice{}) {
		return nil
	}
	outside := make([]bool, t.Len())
	start := t.Start()
	var at time.Duration
	for i := range outside {
		// A step without a time goes with the one before it.
		if when := t.Head(i).Time; !when.IsZero() {
			at = max(when.Sub(start), 0)
		}
		outside[i] = i < s.From || s.To != 0 && i >= s.To || at < s.After || s.Before > 0 && at >= s.Before
	}
	return outside
}

func (t *Transcript) inSlice(i int) bool { return i >= len(t.outside) || !t.outside[i] }

// Heads yields each step of the slice, as Head gives it.
func (t *Transcript) Heads() iter.Seq2[int, Step] {
	return func(yield func(int, Step) bool) {
		for n, f := range t.files {
			for local := range f.entries.len {
				if i := t.startOf(n) + local; t.inSlice(i) && !yield(i, f.head(local)) {
					return
				}
			}
		}
	}
}

// Each reads each step of the slice, until visit fails.
func (t *Transcript) Each(ctx context.Context, visit func(int, Step) error) error {
	for i := range t.Heads() {
		step, err := t.Step(i)
		err = cmp.Or(err, ctx.Err())
		if err == nil {
			err = visit(i, step)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// Start is the first time in the transcript, or zero.
func (t *Transcript) Start() time.Time {
	for _, f := range t.files {
		for i := range f.entries.len {
			if f.entries.at(i).nanos != 0 {
				return f.head(i).Time
			}
		}
	}
	return time.Time{}
}
