package transcript

import (
	"bytes"
	"cmp"
)

// Vibe is Mistral Vibe: chat messages in its session files and older streams, history entries in newer streams.
var Vibe = &Format{Name: "vibe", detect: isVibe, parser: func() parser { return vibe{} }}

func isVibe(v *value) bool {
	return v.Exists("generationStatus") || v.Exists("metadata", "session_id") && v.Exists("messages") ||
		v.Exists("role") && (v.Exists("message_id") || v.Exists("injected"))
}

type vibe struct{}

func (vibe) record(v *value, out *output) {
	switch {
	case v.Exists("type"):
		vibeEntry(v, out)
	case v.Exists("messages"):
		for _, m := range v.GetArray("messages") {
			vibeMessage(m, out)
		}
		vibeMeta(v.Get("metadata"), out)
	default:
		vibeMessage(v, out)
	}
}

func vibeMessage(m *value, out *output) {
	start := len(out.drafts)
	chatMessage(m, out)
	for i := start; i < len(out.drafts); i++ {
		d := &out.drafts[i]
		switch {
		case d.Kind == ToolResult:
			d.Error = d.Error || bytes.HasPrefix(m.GetStringBytes("content"), []byte("<tool_error>"))
		case has(m, "context_boundary"):
			d.Kind = Compaction
		case d.Kind == User && m.GetBool("injected"):
			d.Kind = System
		}
	}
}

// vibeMeta reads a session's meta.json, the only place that has its usage.
func vibeMeta(meta *value, out *output) {
	set(&out.session, meta, "session_id")
	set(&out.model, meta, "config", "active_model")
	set(&out.model, meta, "config", "model")
	set(&out.model, meta, "model")
	if stats := meta.Get("stats"); has(stats, "session_prompt_tokens") {
		read := count(stats, "session_cached_tokens")
		tokens := inclusive(count(stats, "session_prompt_tokens"), count(stats, "session_completion_tokens"), read, 0)
		cost := money(stats, "session_cost")
		out.ledger.settled = 0
		out.settle(Usage{out.model, tokens, cost, cost > 0})
	}
}

func vibeEntry(v *value, out *output) {
	set(&out.session, v, "sessionId")
	out.time = moment(v, "createdAt")
	switch str(v, "type") {
	case "message":
		out.say(speakerOf(str(v, "role")), v.Get("content"))
	case "reasoning":
		out.say(Thinking, first(v, "text", "content"))
	case "effect":
		id := str(v, "id")
		detail := v.Get("detail")
		state := v.Get("state")
		out.call(id, cmp.Or(str(detail, "toolName"), str(v, "title")), cmp.Or(first(detail, "input"), detail))
		body := state.Get("outputText")
		if blank(body) {
			body = cmp.Or(state.Get("error", "message"), first(state, "output", "reason", "status"))
		}
		out.result(id, body, is(state, "status", "failed"))
	case "checkpoint":
		if is(v, "kind", "compaction") {
			out.note(Compaction, cmp.Or(str(v, "message"), "Conversation compacted"), false)
		}
	case "notice":
		out.note(Notice, str(v, "message"), is(v, "level", "error"))
	case "callback":
		out.note(Notice, "Approval asked: "+str(v, "title"), false)
	default:
		out.unknown = typeName(v)
	}
}
