package tree

import (
	"errors"
	"strings"

	"cuelang.org/go/cue/cuecontext"
	"cuelang.org/go/encoding/json"

	"phax.dev/phax/eval/diag"
)

// CheckJSON has CUE judge a JSON text. The error words the first few breaches on one line.
func (s *Schema) CheckJSON(text []byte) error {
	syntax, err := json.Extract("", text)
	if err != nil {
		return err
	}
	data, err := FromCUE("", cuecontext.New().BuildExpr(syntax))
	if err != nil {
		return err
	}
	var found diag.List
	s.Complete(data, "it", &found)
	if len(found) == 0 {
		return nil
	}
	const maxShown = 3
	var messages []string
	for _, d := range found[:min(len(found), maxShown)] {
		messages = append(messages, d.Message)
	}
	return errors.New(strings.Join(messages, "; "))
}
