package providers

import (
	"cmp"
	"fmt"
	"strings"

	"phax.dev/phax/eval/dag"
	"phax.dev/phax/providers/transcript"
)

// Stream is the part of a Reader that is the same for every CLI whose format phax decodes.
type Stream struct {
	decoder *transcript.Decoder
	price   dag.Price
	// calls counts tool calls; the cost is next added up at call number due.
	calls, due int
	// Message is the agent's last message since the prompt.
	Message string
}

// NewStream follows output in the given format, from a model with the given price.
func NewStream(format *transcript.Format, price dag.Price) *Stream {
	return &Stream{decoder: transcript.NewDecoder(format), price: price}
}

// Decode returns a line's record and its news.
func (s *Stream) Decode(line []byte) (transcript.Record, Update) {
	record := s.decoder.Decode(line)
	update := Update{Session: s.Session()}
	for _, step := range record.Steps {
		switch step.Kind {
		case transcript.Assistant:
			s.Message = step.Text
			update.Activity = step.Summary()
		case transcript.ToolCall:
			update.Activity = step.Tool + " " + step.Summary()
			// Adding up takes longer with every call, so in a long session it is done less often.
			s.calls++
			if s.calls >= s.due {
				update.CostUSD = s.Usage().CostUSD
				s.due = s.calls + s.calls/64
			}
		case transcript.Notice:
			update.Activity = step.Summary()
		case transcript.User:
			s.Message = "" // Some CLIs replay a resumed session first.
		}
	}
	return record, update
}

// Skip implements Reader.
func (s *Stream) Skip() { s.Message = "" }

// Session is the id that the CLI has reported.
func (s *Stream) Session() string { return s.decoder.Session() }

// Usage is what the output has counted so far, at the CLI's own cost where it gave one.
func (s *Stream) Usage() Usage {
	var sum Usage
	for _, model := range s.decoder.Usage() {
		u := Usage{
			Input:      model.Tokens.Input,
			Output:     model.Tokens.Output,
			CacheRead:  model.Tokens.CacheRead,
			CacheWrite: model.Tokens.CacheWrite,
			CostUSD:    model.CostUSD,
		}
		if !model.Reported {
			u = u.At(s.price)
		}
		sum = sum.Plus(u)
	}
	return sum
}

// NoResult is the failure of a CLI that ended without reporting how the call went.
func NoResult(exitCode int, stderr string) *Failure {
	message := fmt.Sprintf("the CLI ended with exit code %d and no result", exitCode)
	if last := LastLine(stderr); last != "" {
		message += ": " + last
	}
	return &Failure{Kind: Fatal, Message: message}
}

// Finished returns nil for a call that reported success, exited with 0 and left a message.
func Finished(exitCode int, stderr, message string) *Failure {
	switch {
	case exitCode != 0:
		reason := cmp.Or(LastLine(stderr), "it gave no reason")
		return &Failure{Kind: Fatal, Message: fmt.Sprintf("the CLI ended with exit code %d: %s", exitCode, reason)}
	case strings.TrimSpace(message) == "":
		return &Failure{Kind: Fatal, Message: "the agent ended without a last message"}
	}
	return nil
}

// LastLine returns the last line of text that is not blank.
func LastLine(text string) string {
	text = strings.TrimSpace(text)
	return strings.TrimSpace(text[strings.LastIndexByte(text, '\n')+1:])
}

// StatusKind classifies an HTTP status from a model's API.
func StatusKind(status int) FailureKind {
	switch {
	case status == 401 || status == 403:
		return Login
	case status == 408 || status == 429 || status >= 500:
		return Passing
	}
	return Fatal
}
