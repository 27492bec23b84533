package transcript

import (
	"cmp"
	"strconv"
)

// Gemini is the Gemini CLI: its session files, as JSON or JSON lines, and its stream-json output.
var Gemini = &Format{Name: "gemini", detect: isGemini, parser: func() parser { return &gemini{} }}

func isGemini(v *value) bool {
	switch str(v, "type") {
	case "init":
		return v.Exists("session_id")
	case "tool_use", "tool_result":
		return v.Exists("tool_id")
	case "gemini":
		return true
	case "message":
		return v.Exists("timestamp") && v.GetStringBytes("content") != nil
	case "user":
		return v.Exists("id") && v.Exists("timestamp") && v.Exists("content")
	}
	return v.Exists("sessionId") && (v.Exists("projectHash") || v.Exists("messages", "0", "type")) || v.Exists("$set")
}

type gemini struct{ rewound bool }

func (g *gemini) record(v *value, out *output) {
	switch {
	case v.Exists("$set"):
		g.messages(v.GetArray("$set", "messages"), out)
	case v.Exists("$rewindTo"):
		// Rewound steps did happen and were paid for, so they stay, and the next step is marked as a fork.
		g.rewound = true
	case v.Exists("$patch"):
	case v.Exists("sessionId"):
		set(&out.session, v, "sessionId")
		g.messages(v.GetArray("messages"), out)
	case v.Exists("id"):
		g.messages([]*value{v}, out)
	default:
		g.stream(v, out)
	}
	if g.rewound && len(out.drafts) > 0 {
		out.drafts[0].Fork = true
		g.rewound = false
	}
}

// messages keys every step, since a message is written again each time it grows.
func (*gemini) messages(messages []*value, out *output) {
	for _, m := range messages {
		id := str(m, "id")
		start := len(out.drafts)
		out.time = moment(m, "timestamp")
		switch kind := str(m, "type"); kind {
		case "user":
			if !m.Exists("content", "0", "functionResponse") {
				out.say(User, m.Get("content"))
			}
		case "gemini":
			geminiReply(m, out)
		case "info", "warning", "error":
			out.add(Notice, m.Get("content")).Error = kind == "error"
		default:
			out.unknown = typeName(m)
		}
		var seen [len(kindNames)]int
		for i := start; id != "" && i < len(out.drafts); i++ {
			d := &out.drafts[i]
			d.key = id + d.Kind.String() + cmp.Or(d.CallID, strconv.Itoa(seen[d.Kind]))
			seen[d.Kind]++
		}
	}
}

func geminiReply(m *value, out *output) {
	set(&out.model, m, "model")
	for _, thought := range m.GetArray("thoughts") {
		out.note(Thinking, str(thought, "subject")+"\n"+str(thought, "description"), false)
	}
	if parts := m.GetArray("content"); parts == nil {
		out.say(Assistant, m.Get("content"))
	} else {
		for _, part := range parts {
			if !part.GetBool("thought") {
				out.say(Assistant, part.Get("text"))
			}
		}
	}
	calls := m.GetArray("toolCalls")
	for _, call := range calls {
		out.call(str(call, "id"), str(call, "name"), call.Get("args"))
	}
	if t := m.Get("tokens"); has(t) {
		input := count(t, "input") + count(t, "tool")
		produced := count(t, "output") + count(t, "thoughts")
		out.spend(m.GetStringBytes("id"), inclusive(input, produced, count(t, "cached"), 0))
	}
	for _, call := range calls {
		status := str(call, "status")
		if !has(call, "result") && status != "success" && status != "error" && status != "cancelled" {
			continue
		}
		body := first(call.Get("result", "0", "functionResponse", "response"), "error", "output")
		result := out.result(str(call, "id"), cmp.Or(body, first(call, "result", "resultDisplay")), status == "error")
		if at := moment(call, "timestamp"); !at.IsZero() {
			result.Time = at
		}
	}
}

func (*gemini) stream(v *value, out *output) {
	out.time = moment(v, "timestamp")
	switch str(v, "type") {
	case "init":
		set(&out.session, v, "session_id")
		set(&out.model, v, "model")
	case "message":
		if !blank(v.Get("content")) {
			out.add(speakerOf(str(v, "role")), v.Get("content")).Piece = v.GetBool("delta")
		}
	case "tool_use":
		out.call(str(v, "tool_id"), str(v, "tool_name"), v.Get("parameters"))
	case "tool_result":
		out.result(str(v, "tool_id"), cmp.Or(first(v, "output"), v.Get("error", "message")), is(v, "status", "error"))
	case "error":
		out.say(Notice, v.Get("message"))
	case "result":
		if is(v, "status", "error") {
			out.note(Notice, str(v, "error", "message"), true)
		}
		if stats := v.Get("stats"); size(stats, "models") > 0 {
			stats.GetObject("models").Visit(func(model []byte, s *value) {
				out.settle(Usage{Model: valid(model), Tokens: geminiStats(s)})
			})
		} else if has(stats) {
			out.settle(Usage{Model: out.model, Tokens: geminiStats(stats)})
		}
	default:
		out.unknown = typeName(v)
	}
}

// geminiStats takes the output from the total, which alone includes thinking.
func geminiStats(s *value) Tokens {
	input := count(s, "input_tokens")
	return inclusive(input, max(count(s, "total_tokens")-input, count(s, "output_tokens")), count(s, "cached"), 0)
}
