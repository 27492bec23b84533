package show

import (
	"path/filepath"

	"phax.dev/phax/cmd/internal/trace/notes"
	"phax.dev/phax/providers/transcript"
)

// Document is an open transcript with all that is shown beside it.
type Document struct {
	*transcript.Transcript
	Title string
	// Price is nil when no cost is wanted.
	Price transcript.Price
	Notes notes.Store
	// Mask is the transcript's own, for text that comes from elsewhere.
	Mask func(string) string
}

// MaskedNotes returns the notes for output that leaves the machine.
func (d Document) MaskedNotes() (map[int]string, error) {
	all, err := d.Notes.Load(d.Transcript)
	for i, note := range all {
		all[i] = d.Mask(note)
	}
	return all, err
}

// Numbered is a step in JSON, with the number that people see.
type Numbered struct {
	Number int `json:"number"`
	transcript.Step
	// Pair is the number of a call's result, or of a result's call.
	Pair int    `json:"pair,omitempty"`
	Note string `json:"note,omitempty"`
	// Source names the file, in a transcript that has several.
	Source string `json:"source,omitempty"`
}

// Number describes step i.
func (d Document) Number(i int, step transcript.Step, note string) Numbered {
	return Numbered{i + 1, step, d.Pair(i) + 1, note, d.Source(i)}
}

// Source names the file of step i, if the transcript has several.
func (d Document) Source(i int) string {
	if part := d.Part(i); part.To-part.From < d.Len() {
		return d.Mask(filepath.Base(part.Name))
	}
	return ""
}
