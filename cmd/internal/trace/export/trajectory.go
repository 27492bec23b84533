package export

import (
	"cmp"
	"encoding/json"
	"strconv"
	"strings"

	"phax.dev/phax/providers/transcript"
)

type message struct {
	Role       string     `json:"role"`
	Content    *string    `json:"content"`
	ToolCalls  []toolCall `json:"tool_calls,omitempty"`
	ToolCallID string     `json:"tool_call_id,omitempty"`
}

type toolCall struct {
	ID       string   `json:"id"`
	Type     string   `json:"type"`
	Function function `json:"function"`
}

type function struct {
	Name      string `json:"name"`
	Arguments string `json:"arguments"`
}

// trajectory writes the main agent's conversation as one line of OpenAI chat messages.
func (e *exporter) trajectory() error {
	e.printf(`{"messages":[`)
	var pending *message
	var separator string
	flush := func(next *message) (err error) {
		if pending != nil {
			e.printf("%s", separator)
			separator = ","
			err = encode(e, pending)
		}
		pending = next
		return err
	}
	ids := map[int]string{}
	main := ""
	started := false
	err := e.doc.Each(e.ctx, func(i int, step transcript.Step) (err error) {
		if !started {
			main = step.Agent
			started = true
		}
		if step.Agent != main {
			return nil
		}
		byAssistant := step.Kind == transcript.Assistant || step.Kind == transcript.ToolCall
		if byAssistant && (pending == nil || pending.Role != "assistant") {
			err = flush(&message{Role: "assistant"})
		}
		switch step.Kind {
		case transcript.User, transcript.Compaction:
			return flush(&message{Role: "user", Content: &step.Text})
		case transcript.System:
			return flush(&message{Role: "system", Content: &step.Text})
		case transcript.Assistant:
			if pending.Content != nil {
				step.Text = *pending.Content + "\n\n" + step.Text
			}
			pending.Content = &step.Text
		case transcript.ToolCall:
			ids[i] = cmp.Or(step.CallID, "call_"+strconv.Itoa(i+1))
			call := toolCall{ids[i], "function", function{step.Tool, arguments(step.Text)}}
			pending.ToolCalls = append(pending.ToolCalls, call)
		case transcript.ToolResult:
			// The API refuses a result whose call is not there.
			if id, called := ids[e.doc.Pair(i)]; called {
				return flush(&message{Role: "tool", Content: &step.Text, ToolCallID: id})
			}
		}
		return err
	})
	err = cmp.Or(err, flush(nil))
	e.printf("]}\n")
	return err
}

// arguments makes an object of a free-form input, such as a patch.
func arguments(input string) string {
	if strings.HasPrefix(input, "{") && json.Valid([]byte(input)) {
		return input
	}
	wrapped, _ := json.Marshal(struct {
		Input string `json:"input,omitempty"`
	}{input})
	return string(wrapped)
}
