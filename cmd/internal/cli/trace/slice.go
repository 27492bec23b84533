package trace

import (
	"cmp"
	"strconv"
	"strings"
	"time"

	"phax.dev/phax/exec/fault"
	"phax.dev/phax/providers/transcript"
)

type sliceFlags struct {
	Range      string         `xor:"from,to" placeholder:"A..B" help:"Only steps A to B, counted from 1. Either end may be left out."`
	AfterStep  uint32         `xor:"from" placeholder:"N" help:"Only the steps after N."`
	BeforeStep *uint32        `xor:"to" placeholder:"N" help:"Only the steps before N."`
	After      time.Duration  `placeholder:"30m" help:"Only the steps from this long after the start."`
	Before     *time.Duration `placeholder:"1h30m" help:"Only the steps until this long after the start."`
}

func (f sliceFlags) slice() (transcript.Slice, error) {
	s := transcript.Slice{From: int(f.AfterStep), After: f.After}
	if f.Before != nil {
		s.Before = *f.Before
	}
	bounded := f.BeforeStep != nil
	if bounded {
		s.To = int(*f.BeforeStep) - 1
	}
	if f.Range != "" {
		first, last, dots := strings.Cut(f.Range, "..")
		if !dots {
			last = first
		}
		from, fromErr := strconv.ParseUint(cmp.Or(first, "1"), 10, 31)
		to, toErr := strconv.ParseUint(cmp.Or(last, "0"), 10, 31)
		if fromErr != nil || toErr != nil {
			return s, fault.New(fault.Invalid, "--range %s is not two step numbers, such as 10..20", f.Range)
		}
		s.From = max(int(from)-1, 0)
		s.To = int(to)
		bounded = last != ""
	}
	noSteps := bounded && s.To <= s.From
	noTime := s.After < 0 || f.Before != nil && s.Before <= s.After
	if noSteps || noTime {
		return s, fault.New(fault.Invalid, "the slice ends before it starts")
	}
	return s, nil
}
