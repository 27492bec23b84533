package transcript

import (
	"fmt"
	"strings"
)

// Claude is Claude Code: its session files and its stream-json output.
var Claude = &Format{Name: "claude-code", detect: isClaude, parser: func() parser { return &claude{} }}

func isClaude(v *value) bool {
	switch str(v, "type") {
	case "user", "assistant":
		return v.Exists("message", "content") || v.Exists("message", "usage")
	case "system", "result":
		return v.Exists("subtype") && first(v, "session_id", "sessionId") != nil
	case "summary":
		return v.Exists("leafUuid")
	case "file-history-snapshot":
		return true
	case "queue-operation", "api-request-route", "permission-mode", "attachment", "progress":
		return v.Exists("sessionId")
	}
	return false
}

type claude struct {
	// answered holds the lines that a prompt or a reply already follows.
	answered map[uint64]struct{}
	reply    uint64
	replied  bool
}

func (c *claude) record(v *value, out *output) {
	switch kind := v.GetStringBytes("type"); string(kind) {
	case "assistant":
		c.header(v, out)
		c.assistant(v, out)
	case "user":
		c.header(v, out)
		c.user(v, out)
	case "system":
		c.header(v, out)
		c.system(v, out)
	case "result":
		c.header(v, out)
		c.result(v, out)
	case "attachment", "progress", "summary", "queue-operation", "file-history-snapshot", "last-prompt", "mode",
		"permission-mode", "custom-title", "ai-title", "agent-name", "tag", "pr-link", "cost-state", "call-started",
		"tools-used", "atis-latch", "api-request", "api-request-shape", "api-request-blob", "api-request-route",
		"rate_limit_event", "stream_event", "tool_progress", "tool_use_summary":
	default:
		out.unknown = typeName(v)
	}
}

func (*claude) header(v *value, out *output) {
	out.time = moment(v, "timestamp")
	if sidechain := v.Get("isSidechain"); sidechain == nil {
		set(&out.session, v, "session_id")
		out.agent = str(v, "parent_tool_use_id")
	} else if sidechain.GetBool() {
		out.agent = "sub-agent"
		set(&out.agent, v, "agentId")
	}
	if out.session == "" {
		set(&out.session, v, "sessionId")
	}
}

func (c *claude) assistant(v *value, out *output) {
	message := v.Get("message")
	c.replied = true
	if is(message, "model", "<synthetic>") {
		failed := v.GetBool("is_api_error_message") || v.GetBool("isApiErrorMessage")
		out.add(Notice, message.Get("content")).Error = failed
		return
	}
	set(&out.model, message, "model")
	contentBlocks(Assistant, message.Get("content"), out)
	id := message.GetStringBytes("id")
	if usage := message.Get("usage"); has(usage) {
		out.spend(id, anthropicTokens(usage))
	}
	if reply := hash(id); reply != c.reply {
		c.reply = reply
		c.branch(v, out)
	}
}

func (c *claude) user(v *value, out *output) {
	contentBlocks(User, v.Get("message", "content"), out)
	if len(out.drafts) == 0 || out.drafts[0].Kind == ToolResult {
		return // parallel results share a parent without being a fork
	}
	kind := User
	if v.GetBool("isCompactSummary") {
		kind = Compaction
	} else if v.GetBool("isMeta") || v.GetBool("isSynthetic") {
		kind = System
	}
	for i := range out.drafts {
		if out.drafts[i].Kind == User {
			out.drafts[i].Kind = kind
		}
	}
	c.branch(v, out)
}

func (c *claude) branch(v *value, out *output) {
	parent := hash(v.GetStringBytes("parentUuid"))
	if parent == 0 || len(out.drafts) == 0 {
		return
	}
	if c.answered == nil {
		c.answered = map[uint64]struct{}{}
	}
	before := len(c.answered)
	c.answered[parent] = struct{}{}
	out.drafts[0].Fork = len(c.answered) == before
}

func (*claude) system(v *value, out *output) {
	switch subtype := str(v, "subtype"); subtype {
	case "init":
		set(&out.model, v, "model")
	case "compact_boundary":
		out.note(Compaction, "Conversation compacted", false)
	case "api_retry":
		text := fmt.Sprintf("Retry %d of %d: %s", count(v, "attempt"), count(v, "max_retries"), str(v, "error"))
		out.note(Notice, text, false)
	case "permission_denied", "model_fallback":
		text := strings.ReplaceAll(subtype, "_", " ") + ": " + str(first(v, "message", "content"))
		out.note(Notice, strings.TrimSpace(text), false)
	default:
		out.say(Notice, v.Get("content"))
	}
}

func (c *claude) result(v *value, out *output) {
	// With --output-format json, the result is all that there is.
	if last := v.Get("result"); !blank(last) && !v.GetBool("is_error") {
		out.add(Assistant, last).repeat = c.replied
	}
	if errs := v.GetArray("errors"); len(errs) > 0 {
		out.note(Notice, join(errs, "\n"), true)
	}
	byModel := v.GetObject("model_usage_since_last_result")
	if byModel == nil && size(v, "modelUsage") > 0 {
		// Older versions report only a total, which starts at zero with the process.
		byModel = v.GetObject("modelUsage")
		out.ledger.settled = 0
	}
	switch {
	case byModel != nil && byModel.Len() > 0:
		byModel.Visit(func(model []byte, u *value) {
			tokens := Tokens{
				Input:      count(u, "inputTokens"),
				Output:     count(u, "outputTokens"),
				CacheRead:  count(u, "cacheReadInputTokens"),
				CacheWrite: count(u, "cacheCreationInputTokens"),
			}
			out.settle(Usage{valid(model), tokens, money(u, "costUSD"), has(u, "costUSD")})
		})
	case byModel != nil:
		out.settle(Usage{Model: out.model, Reported: true})
	case has(v, "usage") || has(v, "total_cost_usd"):
		tokens := anthropicTokens(v.Get("usage"))
		out.settle(Usage{out.model, tokens, money(v, "total_cost_usd"), has(v, "total_cost_usd")})
	}
}

func anthropicTokens(u *value) Tokens {
	return Tokens{
		Input:      count(u, "input_tokens"),
		Output:     count(u, "output_tokens"),
		CacheRead:  count(u, "cache_read_input_tokens"),
		CacheWrite: count(u, "cache_creation_input_tokens"),
	}
}

// contentBlocks reads Anthropic's message content, which chat logs and LangChain carry too.
func contentBlocks(speaker Kind, content *value, out *output) {
	blocks := content.GetArray()
	if blocks == nil {
		out.say(speaker, content)
	}
	for _, block := range blocks {
		switch string(block.GetStringBytes("type")) {
		case "text":
			out.say(speaker, block.Get("text"))
		case "thinking", "redacted_thinking":
			out.add(Thinking, block.Get("thinking"))
		case "tool_use", "server_tool_use", "mcp_tool_use":
			out.call(str(block, "id"), str(block, "name"), block.Get("input"))
		case "tool_result", "web_search_tool_result", "web_fetch_tool_result", "mcp_tool_result":
			out.result(str(block, "tool_use_id"), block.Get("content"), block.GetBool("is_error"))
		default:
			out.add(speaker, block)
		}
	}
}
