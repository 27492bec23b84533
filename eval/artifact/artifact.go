// Package artifact reads and changes the lifecycle status of a spec or plan. The
// status and the record of an approval are in the file itself, so they travel with it.
package artifact

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"phax.dev/phax/eval/diag"
	"phax.dev/phax/eval/markdown"
	"phax.dev/phax/eval/source"
	"phax.dev/phax/eval/tree"
)

// Status is a stage of the lifecycle. The empty one is that of a file outside it.
type Status string

// The statuses.
const (
	Draft     Status = "Draft"
	Approved  Status = "Approved"
	Stale     Status = "Stale"
	Abandoned Status = "Abandoned"
	Completed Status = "Completed"
)

// Archived reports whether a file with the status belongs in archive/.
func (s Status) Archived() bool { return s == Abandoned || s == Completed }

// Kind tells a spec from a plan.
type Kind string

// A spec is a file in a folder named specs.
const (
	Spec Kind = "spec"
	Plan Kind = "plan"
)

// Approval is what a plan was approved against.
type Approval struct {
	Hash string `json:"hash"`
	Spec string `json:"spec,omitempty"`
	Base string `json:"base"`
}

// File is a spec or plan.
type File struct {
	Path   string
	Kind   Kind
	Status Status
	// Spec is the path of a plan's spec, as written.
	Spec string
	// Approval has no Hash if the file holds no record that phax can read.
	Approval Approval

	text   string
	syntax syntax
}

// Read reads the file at an absolute path. An error is a diag.List.
func Read(path string) (*File, error) {
	var found diag.List
	text, _ := source.Read(path, &found)
	if found.Failed() {
		return nil, source.Err(found)
	}
	return parse(path, text)
}

func parse(path, text string) (*File, error) {
	var found diag.List
	f := &File{Path: path, Kind: Plan, text: text}
	if filepath.Base(home(path)) == "specs" {
		f.Kind = Spec
	}
	if markdown.Is(path) {
		f.syntax = markdownSyntax(path, text, &found)
	} else {
		f.syntax = cueSyntax(path, text, &found)
	}
	if status := f.syntax.fields["status"].value; status != nil {
		source.Schema("plan.cue", "#Status").Complete(status, "status", &found)
		f.Status = Status(status.Text())
	}
	f.Spec = f.syntax.fields["sourceSpec"].value.Text()
	record := f.syntax.fields["approved"].value
	f.Approval = Approval{record.Get("hash").Text(), record.Get("spec").Text(), record.Get("base").Text()}
	return f, source.Err(found)
}

// home returns the folder that a file is in when it is not archived.
func home(path string) string {
	dir := filepath.Dir(path)
	if filepath.Base(dir) == "archive" {
		return filepath.Dir(dir)
	}
	return dir
}

// Place returns where the file at path belongs while it has the given status.
func Place(path string, status Status) string {
	if status.Archived() {
		return filepath.Join(home(path), "archive", filepath.Base(path))
	}
	return filepath.Join(home(path), filepath.Base(path))
}

// Next returns the statuses that the file can be given.
func (f *File) Next() []Status {
	next := map[Status][]Status{
		Draft:     {Approved, Abandoned},
		Approved:  {Approved, Stale, Draft, Abandoned, Completed},
		Stale:     {Approved, Draft, Abandoned, Completed},
		Abandoned: {Draft},
		Completed: {Draft},
		"":        {Approved, Draft, Abandoned, Completed},
	}[f.Status]
	return slices.DeleteFunc(next, func(s Status) bool { return s == Stale && f.Kind == Spec })
}

// With returns the file with another status and record. Nothing else in its text changes.
func (f *File) With(status Status, approval Approval) (*File, error) {
	record := ""
	if approval.Hash != "" {
		text, _ := json.Marshal(approval) // strings always encode
		record = strings.NewReplacer(`":"`, `": "`, `","`, `", "`).Replace(string(text))
	}
	value := string(status)
	if !markdown.Is(f.Path) {
		value = tree.Quote(value)
	}
	next, err := parse(f.Path, f.syntax.set(f.text, "status", value))
	if err != nil {
		return nil, err
	}
	return parse(f.Path, next.syntax.set(next.text, "approved", record))
}

// Bytes returns the file's content, with the line ends and byte-order mark of saved.
func (f *File) Bytes(saved []byte) []byte {
	old, marked := strings.CutPrefix(string(saved), "\ufeff")
	// Line ends may be mixed, so each line keeps its own.
	spellings := map[string][]string{}
	for line := range strings.Lines(old) {
		plain := strings.Replace(line, "\r\n", "\n", 1)
		spellings[plain] = append(spellings[plain], line)
	}
	var b bytes.Buffer
	if marked {
		b.WriteString("\ufeff")
	}
	windows := strings.Contains(old, "\r\n")
	for line := range strings.Lines(f.text) {
		if kept := spellings[line]; len(kept) > 0 {
			spellings[line], line = kept[1:], kept[0]
		} else if windows {
			line = strings.Replace(line, "\n", "\r\n", 1)
		}
		b.WriteString(line)
	}
	return b.Bytes()
}

// Hash identifies the file's words and those of parts, the texts that it imports or
// embeds. The status, the record and white space do not count: formatters move them.
func (f *File) Hash(parts ...string) string {
	text := f.text
	if draft, err := f.With(Draft, Approval{}); err == nil {
		text = draft.text
	}
	sum := sha256.New()
	for _, part := range append([]string{text}, parts...) {
		_, _ = fmt.Fprintf(sum, "%q", strings.Fields(part))
	}
	return fmt.Sprintf("%x", sum.Sum(nil)[:16])
}
