// Package stored holds the files that phax wrote, here or on another machine, to their schemas.
//
// CUE takes most of a millisecond for a line of a journal, which has thousands. So a text first
// meets a screen, made from the JSON Schema that CUE generates, and CUE judges what does not pass.
package stored

import (
	"io/fs"
	"sync"

	"phax.dev/phax/eval/source"
	"phax.dev/phax/eval/tree"
	"phax.dev/phax/schemas"
)

// The formats of files.
var (
	JournalEntry   = fileFormat("journal", "#JournalEntry")
	RunStatus      = fileFormat("run-status", "#RunStatus")
	Record         = fileFormat("record", "#Record")
	Checkpoint     = fileFormat("checkpoint", "#Checkpoint")
	Slot           = fileFormat("slot", "#Slot")
	SecurityReport = fileFormat("security", "#SecurityReport")
	Compliance     = fileFormat("compliance", "#Compliance")
	CodeReview     = fileFormat("code-review", "#CodeReview")
	Claim          = fileFormat("claim", "#Claim")
	JobEntry       = fileFormat("job", "#JobEntry")
)

// The formats of what a queue keeps for a run and its workers.
var (
	Ticket   = newFormat(schemas.Messages, "messages/ticket", "#Ticket")
	Progress = newFormat(schemas.Messages, "messages/progress", "#Progress")
)

// Format is a kind of JSON text. It is safe for concurrent use.
type Format struct {
	screen func() *screen
	mu     sync.Mutex // guards the schema, which remembers verdicts
	schema func() *tree.Schema
}

func fileFormat(name, definition string) *Format {
	return newFormat(schemas.JSON, "json/"+name, definition)
}

// newFormat takes the place of a JSON Schema, and the definition that it is generated from.
func newFormat(files fs.FS, name, definition string) *Format {
	return &Format{
		screen: sync.OnceValue(func() *screen { return loadScreen(files, name+".schema.json") }),
		schema: sync.OnceValue(func() *tree.Schema { return source.OpenSchema(definition) }),
	}
}

// Prepare does ahead what the first Check would have to.
func (f *Format) Prepare() { f.screen() }

// Check returns an error that says where text breaks the format. It lets unknown
// fields pass, since a later release may add some and share its records with this one.
func (f *Format) Check(text []byte) error {
	if f.screen().passesText(text) {
		return nil
	}
	return f.judge(text)
}

func (f *Format) judge(text []byte) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.schema().CheckJSON(text)
}
