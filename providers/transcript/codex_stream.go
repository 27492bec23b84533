package transcript

import (
	"cmp"
	"strings"
)

// stream reads an event of "codex exec --json".
func (c *codex) stream(kind string, v *value, out *output) {
	switch kind {
	case "thread.started":
		set(&out.session, v, "thread_id")
	case "turn.completed":
		if has(v, "usage") {
			total := codexTokens(v.Get("usage"))
			out.spend(nil, total.since(c.total))
			c.total = total
			out.cumulative = true
		}
	case "turn.failed":
		out.note(Notice, str(v, "error", "message"), true)
	case "error":
		out.say(Notice, v.Get("message"))
	case "item.started", "item.completed":
		c.streamItem(v.Get("item"), kind == "item.completed", out)
	}
}

func (c *codex) streamItem(item *value, done bool, out *output) {
	id := str(item, "id")
	kind := str(item, "type")
	var body *value
	switch kind {
	case "agent_message", "reasoning", "error":
		if done {
			speakers := map[string]Kind{"agent_message": Assistant, "reasoning": Thinking, "error": Notice}
			out.say(speakers[kind], first(item, "text", "message"))
		}
		return
	case "command_execution":
		out.call(id, "shell", item.Get("command"))
		body = item.Get("aggregated_output")
	case "file_change":
		var changes []string
		for _, change := range item.GetArray("changes") {
			changes = append(changes, str(change, "kind")+" "+str(change, "path"))
		}
		out.call(id, "apply_patch", nil).Text = strings.Join(changes, "\n")
		body = item.Get("status")
	case "mcp_tool_call":
		out.call(id, str(item, "server")+"."+str(item, "tool"), item.Get("arguments"))
		body = cmp.Or(item.Get("error", "message"), item.Get("result", "content"))
	case "web_search", "todo_list", "collab_tool_call":
		out.call(id, kind, first(item, "query", "items", "prompt"))
	default:
		out.unknown = "item/" + typeName(item)
		return
	}
	// A finished item repeats its call, if it was slow enough to be announced.
	out.drafts[0].repeat = c.started[id]
	if done {
		delete(c.started, id)
		failed := is(item, "status", "failed") || is(item, "status", "declined") || item.GetInt("exit_code") != 0
		out.result(id, body, failed)
		return
	}
	if c.started == nil {
		c.started = map[string]bool{}
	}
	c.started[id] = true
}
