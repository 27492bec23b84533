package transcript

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"

	"github.com/valyala/fastjson"
)

// attributes are a span's, whose names are an open set. Lists and maps are kept as JSON.
type attributes map[string]string

// anyValue is an attribute's value: a string, or JSON.
type anyValue struct {
	text   string
	isJSON bool
}

func (a anyValue) json() string {
	if a.isJSON {
		return a.text
	}
	quoted, _ := json.Marshal(a.text)
	return string(quoted)
}

func anyField(key string, v anyValue) anyValue {
	return anyValue{anyValue{text: key}.json() + ":" + v.json(), true}
}
func anyList(items []anyValue) anyValue    { return anyValue{"[" + commaJoin(items) + "]", true} }
func anyObject(fields []anyValue) anyValue { return anyValue{"{" + commaJoin(fields) + "}", true} }

func commaJoin(values []anyValue) string {
	texts := make([]string, len(values))
	for i, v := range values {
		texts[i] = v.json()
	}
	return strings.Join(texts, ",")
}

func (a attributes) first(keys ...string) string {
	for _, key := range keys {
		if s := a[key]; s != "" {
			return s
		}
	}
	return ""
}

func (a attributes) usage(names ...string) (n int64, found bool) {
	for _, name := range names {
		if f, err := strconv.ParseFloat(a["gen_ai.usage."+name], 64); err == nil && f >= 0 && f < 1<<53 {
			return int64(f), true
		}
	}
	return 0, false
}

// node reads a span by the GenAI conventions, in the versions that are in use.
func (s span) node() *node {
	a := s.attributes
	n := &node{id: s.id, trace: s.trace, parentID: s.parent, start: unixNano(s.start), end: unixNano(s.end)}
	isTool := a["gen_ai.operation.name"] == "execute_tool" ||
		a["gen_ai.tool.name"] != "" ||
		a["traceloop.span.kind"] == "tool"
	if isTool {
		tool := a.first("gen_ai.tool.name", "traceloop.entity.name")
		n.call = &Step{
			Kind:   ToolCall,
			CallID: a["gen_ai.tool.call.id"],
			Tool:   cmp.Or(tool, strings.TrimPrefix(s.name, "execute_tool ")),
			Text:   a.first("gen_ai.tool.call.arguments", "gcp.vertex.agent.tool_call_args", "traceloop.entity.input"),
		}
		result := a.first("gen_ai.tool.call.result", "gcp.vertex.agent.tool_response", "traceloop.entity.output")
		n.result = &Step{
			Kind:  ToolResult,
			Error: s.failed || a["error.type"] != "",
			Text:  cmp.Or(result, s.message, a["error.type"]),
		}
		return n
	}
	n.model = a.first("gen_ai.response.model", "gen_ai.request.model")
	if s.failed && n.model != "" {
		n.failure = cmp.Or(s.message, a["error.type"], "The call failed")
	}
	n.input = collect(func(out *output) {
		genAIMessages(a["gen_ai.system_instructions"], System, out)
		genAIMessages(a.first("gen_ai.input.messages", "gen_ai.prompt"), User, out)
		a.indexed("gen_ai.prompt", User, out)
		s.eventMessages(out, "gen_ai.input.messages", "gen_ai.prompt", false)
	})
	n.output = collect(func(out *output) {
		genAIMessages(a.first("gen_ai.output.messages", "gen_ai.completion"), Assistant, out)
		a.indexed("gen_ai.completion", Assistant, out)
		s.eventMessages(out, "gen_ai.output.messages", "gen_ai.completion", true)
	})
	input, hasInput := a.usage("input_tokens", "prompt_tokens")
	produced, hasOutput := a.usage("output_tokens", "completion_tokens")
	read, _ := a.usage("cache_read.input_tokens", "cache_read_input_tokens", "cache_read_tokens",
		"cached_input_tokens", "input_tokens.cached", "cached_tokens")
	written, _ := a.usage("cache_creation.input_tokens", "cache_creation_input_tokens", "cache_creation_tokens",
		"cache_write_tokens", "cache_write.input_tokens")
	if input < read+written {
		input += read + written // this instrumentation leaves the cache out, against the convention
	}
	if hasInput || hasOutput {
		n.tokens = new(inclusive(input, produced, read, written))
	}
	return n
}

// indexed reads messages that are spelled out as PREFIX.0.role, PREFIX.0.content and so on.
func (a attributes) indexed(prefix string, fallback Kind, out *output) {
	for i := 0; ; i++ {
		at := fmt.Sprintf("%s.%d.", prefix, i)
		role := a[at+"role"]
		content := a[at+"content"]
		speaker := fallback
		if role == "" && content == "" && a[at+"tool_calls.0.name"] == "" {
			return
		}
		if role != "" {
			speaker = speakerOf(role)
		}
		if speaker == ToolResult {
			out.result(a[at+"tool_call_id"], nil, false).Text = content
		} else if content != "" {
			out.note(speaker, content, false)
		}
		for j := 0; ; j++ {
			call := fmt.Sprintf("%stool_calls.%d.", at, j)
			name := a.first(call+"name", call+"function.name")
			if name == "" {
				break
			}
			out.call(a[call+"id"], name, nil).Text = a.first(call+"arguments", call+"function.arguments")
		}
	}
}

func (s span) eventMessages(out *output, list, oldList string, replies bool) {
	for _, e := range s.events {
		a := e.attributes
		role, isMessage := strings.CutSuffix(strings.TrimPrefix(e.name, "gen_ai."), ".message")
		content := a.first("content", "message", "gen_ai.event.content")
		switch {
		case a.first(list, oldList) != "" && replies, e.name == "gen_ai.choice" && replies:
			genAIMessages(cmp.Or(a.first(list, oldList), content), Assistant, out)
		case replies:
		case a.first(list, oldList) != "":
			genAIMessages(a.first(list, oldList), User, out)
		case isMessage && role == "tool":
			out.result(a["id"], nil, false).Text = content
		case isMessage && strings.HasPrefix(e.name, "gen_ai."):
			genAIMessages(content, speakerOf(role), out)
		}
	}
}

// genAIMessages reads JSON messages with parts, chat messages, bare parts, or else plain text.
func genAIMessages(source string, speaker Kind, out *output) {
	if source == "" {
		return
	}
	v, _ := fastjson.Parse(source)
	messages := list(cmp.Or(first(v, "messages", "message"), v))
	if len(messages) == 0 || first(messages[0], "role", "parts", "content", "text", "tool_calls") == nil {
		out.note(speaker, source, false)
		return
	}
	for _, m := range messages {
		if m.Exists("role") {
			speaker = speakerOf(str(m, "role"))
		}
		switch {
		case m.Exists("parts"):
			for _, part := range m.GetArray("parts") {
				genAIPart(part, speaker, out)
			}
		case m.Exists("role"):
			chatMessage(m, out)
		default:
			out.say(speaker, first(m, "content", "text"))
			chatCalls(m.Get("tool_calls"), out)
		}
	}
}

func genAIPart(part *value, speaker Kind, out *output) {
	switch str(part, "type") {
	case "tool_call":
		out.call(str(part, "id"), str(part, "name"), part.Get("arguments"))
	case "tool_call_response":
		out.result(str(part, "id"), first(part, "response", "result"), false)
	case "reasoning", "thinking":
		out.say(Thinking, part.Get("content"))
	case "blob", "uri", "file":
		out.note(User, "[file]", false)
	default:
		out.say(speaker, first(part, "content", "text"))
	}
}
