package transcript

import (
	"strings"
	"time"

	"github.com/valyala/fastjson"
)

// draft is a step whose text is still JSON. Most steps are counted and never shown.
type draft struct {
	Step
	body *value
	// key, if set, makes the step replace an earlier one with the same key.
	key string
	// repeat marks a step that an earlier record already gave.
	repeat bool
}

func (d draft) whole() Step {
	switch {
	case d.body == nil:
	case d.Kind == ToolCall:
		d.Text = literal(d.body)
	default:
		d.Text = text(d.body)
	}
	// Arguments come as JSON in a string, whose needless escapes would hide text from searching and masking.
	if d.Kind == ToolCall && (strings.Contains(d.Text, `\u`) || strings.Contains(d.Text, `\/`)) {
		if v, err := fastjson.Parse(d.Text); err == nil && v.Type() == fastjson.TypeObject {
			d.Text = literal(v)
		}
	}
	return d.Step
}

// output is what a parser writes to.
type output struct {
	session string
	// model is the model in use, for the steps and charges that follow.
	model string
	// cumulative is set when the usage also counts earlier streams of the session.
	cumulative bool
	ledger     ledger

	// The rest is about the current record.
	time    time.Time
	agent   string
	drafts  []draft
	pending []charge
	closing bool
	// unknown names a type of record or block that the parser does not know.
	unknown string
}

func (o *output) begin() {
	o.time = time.Time{}
	o.agent = ""
	o.unknown = ""
	o.closing = false
	o.drafts = o.drafts[:0]
	o.pending = o.pending[:0]
}

// add appends a step. The pointer is good until the next one.
func (o *output) add(kind Kind, body *value) *draft {
	o.drafts = append(o.drafts, draft{})
	d := &o.drafts[len(o.drafts)-1]
	d.Kind = kind
	d.Time = o.time
	d.Agent = o.agent
	d.body = body
	if kind == Assistant || kind == Thinking || kind == ToolCall {
		d.Model = o.model
	}
	return d
}

// say adds a message, unless it is empty.
func (o *output) say(kind Kind, body *value) {
	if !blank(body) {
		o.add(kind, body)
	}
}

func (o *output) note(kind Kind, text string, failed bool) {
	d := o.add(kind, nil)
	d.Text, d.Error = text, failed
}

func (o *output) call(id, tool string, input *value) *draft {
	d := o.add(ToolCall, input)
	d.CallID, d.Tool = id, tool
	return d
}

func (o *output) result(id string, body *value, failed bool) *draft {
	d := o.add(ToolResult, body)
	d.CallID, d.Error = id, failed
	return d
}

// spend charges the current model for the steps so far. Of charges with one id, one counts.
func (o *output) spend(id []byte, tokens Tokens) {
	usage := Usage{Model: o.model, Tokens: tokens}
	o.pending = append(o.pending, charge{Usage: usage, id: hash(id), step: int32(len(o.drafts))})
}

// settle reports usage that replaces the estimates since the last such report.
func (o *output) settle(u Usage) {
	o.closing = true
	o.pending = append(o.pending, charge{Usage: u, step: int32(len(o.drafts))})
}

// book moves the record's charges to the ledger, given the number of steps after the record.
func (o *output) book(steps int) {
	if o.closing {
		o.ledger.reopen(o.ledger.settled)
	}
	for _, c := range o.pending {
		c.step = max(int32(steps-len(o.drafts))+c.step-1, 0)
		o.ledger.add(c)
	}
	if o.closing {
		o.ledger.settled = o.ledger.charges.len
	}
}

// set stores a string field if it is there. Most lines repeat it, which costs no copy.
func set(field *string, v *value, path ...string) {
	if s := v.GetStringBytes(path...); len(s) > 0 && string(s) != *field {
		*field = str(v, path...)
	}
}
