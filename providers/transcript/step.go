// Package transcript reads what agents write, their session files and their
// stdout streams, into one list of steps.
package transcript

import (
	"strings"
	"time"
	"unicode/utf8"

	"github.com/valyala/fastjson"
)

// Kind says who or what made a step.
type Kind uint8

// The kinds of step.
const (
	User Kind = iota
	Assistant
	Thinking
	ToolCall
	ToolResult
	// System is an instruction that the user did not type.
	System
	// Compaction is where the history was replaced by a summary.
	Compaction
	// Notice is a message from the CLI itself: a retry, a warning, an API error.
	Notice
)

var kindNames = [...]string{
	User:       "user",
	Assistant:  "assistant",
	Thinking:   "thinking",
	ToolCall:   "tool_call",
	ToolResult: "tool_result",
	System:     "system",
	Compaction: "compaction",
	Notice:     "notice",
}

func (k Kind) String() string { return kindNames[k] }

// MarshalText implements encoding.TextMarshaler.
func (k Kind) MarshalText() ([]byte, error) { return []byte(k.String()), nil }

// Step is one thing that happened. Its strings are valid UTF-8, but may hold control characters.
type Step struct {
	Kind Kind `json:"kind"`
	// Time is zero when the file does not say.
	Time  time.Time `json:"time,omitzero"`
	Model string    `json:"model,omitempty"`
	// Agent names the sub-agent that took the step.
	Agent  string `json:"agent,omitempty"`
	Tool   string `json:"tool,omitempty"`
	CallID string `json:"callId,omitempty"`
	// Text is the message, a call's input (JSON for most tools) or a result's output.
	Text  string `json:"text"`
	Error bool   `json:"error,omitempty"`
	// Fork marks the first step after the conversation went back to an earlier point.
	Fork bool `json:"fork,omitempty"`
	// Piece marks a part of a streamed message, to be joined with the pieces just before it.
	Piece bool `json:"-"`
}

const summaryBytes = 400

// Summary is the step on one short line. For a call, it is the argument that says most.
func (s Step) Summary() string {
	line := s.Text
	if s.Kind == ToolCall {
		line = mainArgument(line)
	}
	line = strings.TrimSpace(line)
	if len(line) > summaryBytes {
		// Cutting at a space leaves no half of a secret, which masking would miss.
		end := max(strings.LastIndexAny(line[:summaryBytes], " \t\n"), 0)
		if end == 0 {
			for end = summaryBytes; !utf8.RuneStart(line[end]); {
				end--
			}
		}
		line = line[:end] + "…"
	}
	return strings.Join(strings.Fields(line), " ")
}

func mainArgument(input string) string {
	v, err := fastjson.Parse(input)
	if err != nil {
		return input
	}
	main := first(v, "command", "cmd", "pattern", "file_path", "path", "query", "url", "description", "prompt")
	if words := main.GetArray(); len(words) > 0 {
		return join(words, " ")
	}
	if s := str(main); s != "" {
		return s
	}
	return input
}
