package transcript

import (
	"bytes"
	"cmp"
	"strings"
)

// Codex is the Codex CLI: its rollout files, old and new, and the output of "exec --json".
var Codex = &Format{Name: "codex", detect: isCodex, parser: func() parser { return &codex{} }}

func isCodex(v *value) bool {
	switch str(v, "type") {
	case "session_meta", "response_item", "event_msg", "turn_context":
		return v.Exists("payload")
	case "thread.started", "turn.started", "turn.completed", "turn.failed", "item.started", "item.completed":
		return true
	}
	return isOldCodexHeader(v) || is(v, "record_type", "state")
}

func isOldCodexHeader(v *value) bool {
	return v.Exists("instructions") && v.Exists("id") && v.Exists("timestamp")
}

type codex struct {
	total Tokens
	// started holds the stream's calls that have no result yet.
	started map[string]bool
	rewound bool
}

func (c *codex) record(v *value, out *output) {
	out.time = moment(v, "timestamp")
	payload := v.Get("payload")
	switch kind := str(v, "type"); kind {
	case "session_meta":
		if out.session == "" {
			set(&out.session, payload, "id")
		}
	case "turn_context":
		set(&out.model, payload, "model")
	case "response_item":
		c.item(payload, out)
	case "event_msg":
		c.event(payload, out)
	case "compacted":
		out.note(Compaction, cmp.Or(str(payload, "message"), "Conversation compacted"), false)
	case "token_usage_record", "world_state":
	case "thread.started", "turn.started", "turn.completed", "turn.failed",
		"item.started", "item.updated", "item.completed", "error":
		c.stream(kind, v, out)
	default:
		if isOldCodexHeader(v) {
			set(&out.session, v, "id")
		} else if !v.Exists("record_type") {
			c.item(v, out)
		}
	}
	if c.rewound && len(out.drafts) > 0 {
		out.drafts[0].Fork = true
		c.rewound = false
	}
}

func (*codex) item(v *value, out *output) {
	switch kind := str(v, "type"); kind {
	case "message":
		speaker := speakerOf(str(v, "role"))
		if speaker == User && injectedByCodex(v.GetStringBytes("content", "0", "text")) {
			speaker = System
		}
		out.say(speaker, v.Get("content"))
	case "reasoning":
		if blank(v.Get("content")) {
			out.say(Thinking, v.Get("summary"))
		} else {
			out.add(Thinking, v.Get("content"))
		}
	case "function_call", "custom_tool_call", "local_shell_call", "tool_search_call":
		tool := cmp.Or(str(v, "name"), strings.TrimSuffix(kind, "_call"))
		out.call(str(v, "call_id"), tool, first(v, "arguments", "input", "action"))
	case "web_search_call":
		out.call(str(v, "id"), "web_search", v.Get("action"))
	case "function_call_output", "custom_tool_call_output", "local_shell_call_output", "tool_search_output":
		body := first(v, "output", "tools")
		out.result(str(v, "call_id"), body, codexFailed(body))
	case "compaction":
		out.note(Compaction, "Conversation compacted", false)
	case "ghost_snapshot":
	default:
		out.unknown = typeName(v)
	}
}

func injectedByCodex(text []byte) bool {
	for _, prefix := range []string{"<environment_context>", "<user_instructions>", "# AGENTS.md instructions"} {
		if bytes.HasPrefix(text, []byte(prefix)) {
			return true
		}
	}
	return false
}

// codexFailed reads the exit code from the wrapper that Codex puts around a tool's output.
func codexFailed(body *value) bool {
	wrapped := body.GetStringBytes()
	if wrapped == nil {
		wrapped = body.GetStringBytes("0", "text")
	}
	nonzero := func(code []byte) bool { return len(code) > 0 && code[0] != '0' }
	if bytes.HasPrefix(wrapped, []byte(`{"output":`)) {
		_, code, _ := bytes.Cut(wrapped, []byte(`"metadata":{"exit_code":`))
		return nonzero(code)
	}
	header, _, found := bytes.Cut(wrapped[:min(len(wrapped), 256)], []byte("Output:"))
	for _, label := range []string{"Process exited with code ", "Exit code: "} {
		if _, code, ok := bytes.Cut(header, []byte(label)); ok && found {
			return nonzero(code)
		}
	}
	return bytes.HasPrefix(wrapped, []byte("apply_patch verification failed"))
}

// event reads the events that say something new. Most only repeat a response item.
func (c *codex) event(v *value, out *output) {
	switch string(v.GetStringBytes("type")) {
	case "token_count":
		total := v.Get("info", "total_token_usage")
		if !has(total) || codexTokens(total) == c.total {
			return
		}
		used := codexTokens(total).since(c.total)
		if last := v.Get("info", "last_token_usage"); has(last) {
			used = codexTokens(last)
		}
		c.total = codexTokens(total)
		out.spend(nil, used)
	case "error", "task_complete":
		if message := cmp.Or(str(v, "message"), str(v, "error", "message")); message != "" {
			out.note(Notice, message, true)
		}
	case "turn_aborted":
		out.note(Notice, "Turn aborted: "+str(v, "reason"), false)
	case "thread_rolled_back":
		c.rewound = true
	}
}

func codexTokens(u *value) Tokens {
	read, written := count(u, "cached_input_tokens"), count(u, "cache_write_input_tokens")
	return inclusive(count(u, "input_tokens"), count(u, "output_tokens"), read, written)
}
