// Package stored holds the files that phax wrote, here or on another machine, to their schemas.
//
// CUE takes most of a millisecond for a line of a journal, which has thousands. So a text first
// meets a screen, made from the JSON Schema that CUE generates, and CUE judges what does not pass.
package stored

import (
	"errors"
	"strings"
	"sync"

	"cuelang.org/go/cue/cuecontext"
	"cuelang.org/go/encoding/json"

	"phax.dev/phax/eval/diag"
	"phax.dev/phax/eval/source"
	"phax.dev/phax/eval/tree"
)

// The formats.
var (
	JournalEntry = newFormat("journal", "#JournalEntry")
	RunStatus    = newFormat("run-status", "#RunStatus")
	Record       = newFormat("record", "#Record")
	Checkpoint   = newFormat("checkpoint", "#Checkpoint")
)

// Format is a kind of JSON text. It is safe for concurrent use.
type Format struct {
	screen func() *screen
	mu     sync.Mutex // guards the schema, which remembers verdicts
	schema func() *tree.Schema
}

// newFormat takes the name of a JSON Schema, and the definition that it is generated from.
func newFormat(name, definition string) *Format {
	return &Format{
		screen: sync.OnceValue(func() *screen { return loadScreen(name) }),
		schema: sync.OnceValue(func() *tree.Schema { return source.OpenSchema(definition) }),
	}
}

// Check returns an error that says where text breaks the format. It lets unknown
// fields pass, since a later release may add some and share its records with this one.
func (f *Format) Check(text []byte) error {
	if f.screen().passesText(text) {
		return nil
	}
	return f.judge(text)
}

func (f *Format) judge(text []byte) error {
	syntax, err := json.Extract("", text)
	if err != nil {
		return err
	}
	data, err := tree.FromCUE("", cuecontext.New().BuildExpr(syntax))
	if err != nil {
		return err
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	var found diag.List
	f.schema().Complete(data, "it", &found)
	if len(found) == 0 {
		return nil
	}
	const most = 3
	var messages []string
	for _, d := range found[:min(len(found), most)] {
		messages = append(messages, d.Message)
	}
	return errors.New(strings.Join(messages, "; "))
}
