package corpus

import (
	"fmt"
	"slices"
	"strings"

	"phax.dev/phax/providers/transcript"
)

// Filter is a condition on a session.
type Filter struct{ keeps func(Session) bool }

// UnmarshalText reads model=NAME, tool=NAME, format=NAME, errored or annotated.
func (f *Filter) UnmarshalText(text []byte) error {
	key, want, _ := strings.Cut(string(text), "=")
	switch {
	case key == "model" && want != "":
		// A part of the name will do, since files add dates to it.
		f.keeps = func(s Session) bool {
			return slices.ContainsFunc(s.Models, func(m transcript.ModelUse) bool {
				return strings.Contains(strings.ToLower(m.Model), strings.ToLower(want))
			})
		}
	case key == "tool" && want != "":
		f.keeps = func(s Session) bool {
			wanted := func(t transcript.ToolUse) bool { return strings.EqualFold(t.Name, want) }
			return slices.ContainsFunc(s.Tools, wanted)
		}
	case key == "format" && want != "":
		f.keeps = func(s Session) bool { return strings.HasPrefix(s.Format, strings.ToLower(want)) }
	case string(text) == "errored":
		f.keeps = func(s Session) bool { return s.Errors() > 0 }
	case string(text) == "annotated":
		f.keeps = func(s Session) bool { return s.Notes > 0 }
	default:
		return fmt.Errorf("%q is not one of model=NAME, tool=NAME, format=NAME, errored and annotated", text)
	}
	return nil
}
