package transcript

import (
	"bytes"

	"github.com/valyala/fastjson"
)

// Decoder reads an agent CLI's stdout a line at a time.
type Decoder struct {
	parser parser
	json   fastjson.Parser
	out    output
}

// NewDecoder returns a decoder for Claude, Codex, Gemini or Vibe.
func NewDecoder(format *Format) *Decoder { return &Decoder{parser: format.parser()} }

// Record is what one line held.
type Record struct {
	// JSON is false for a line that is not JSON, which then has no other field set.
	JSON bool
	// Type is the line's top-level "type", for callers that read more of it.
	Type  string
	Steps []Step
}

// Decode reads one line. It keeps no reference to it.
func (d *Decoder) Decode(line []byte) Record {
	v, err := d.json.ParseBytes(bytes.TrimPrefix(line, utf8BOM))
	if err != nil {
		return Record{}
	}
	d.out.begin()
	d.parser.record(v, &d.out)
	d.out.book(0)
	record := Record{JSON: true, Type: str(v, "type")}
	for _, draft := range d.out.drafts {
		if !draft.repeat {
			record.Steps = append(record.Steps, draft.whole())
		}
	}
	return record
}

// Session is the session's id, once a line has named it.
func (d *Decoder) Session() string { return d.out.session }

// Usage is what was used so far, by model. Codex's is the total of the thread, across resumes.
func (d *Decoder) Usage() []Usage {
	var tally Tally
	for i := range d.out.ledger.charges.len {
		tally.Add(d.out.ledger.charges.at(i).Usage)
	}
	return tally.usage
}

var utf8BOM = []byte("\uFEFF")
