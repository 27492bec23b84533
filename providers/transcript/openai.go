package transcript

import "cmp"

// openAI is a list of chat messages: in an object, as a bare array, or one a line.
var openAI = &Format{Name: "openai", detect: isOpenAI, parser: func() parser { return chat{} }, noErrorFlag: true}

func isOpenAI(v *value) bool {
	isMessage := func(m *value) bool {
		return m.GetStringBytes("role") != nil && (m.Exists("content") || m.Exists("tool_calls"))
	}
	return isMessage(v) || isMessage(v.Get("messages", "0")) || isMessage(v.Get("choices", "0", "message"))
}

type chat struct{}

func (chat) record(v *value, out *output) {
	set(&out.model, v, "model")
	messages := v.GetArray("messages")
	if messages == nil && !v.Exists("choices") {
		messages = []*value{v}
	}
	for _, m := range messages {
		chatMessage(m, out)
	}
	if reply := v.Get("choices", "0", "message"); reply != nil {
		chatMessage(reply, out)
	}
	if !v.Exists("role") {
		chatUsage(v, out)
	}
}

func speakerOf(role string) Kind {
	switch role {
	case "assistant", "model", "ai":
		return Assistant
	case "system", "developer":
		return System
	case "tool", "function":
		return ToolResult
	}
	return User
}

func chatMessage(m *value, out *output) {
	if !m.Exists("role") {
		out.unknown = typeName(m)
		return
	}
	out.time = moment(m, "timestamp")
	set(&out.model, m, "model")
	speaker := speakerOf(str(m, "role"))
	if speaker == ToolResult {
		id := cmp.Or(str(m, "tool_call_id"), str(m, "tool_call_ids", "0"))
		out.result(id, m.Get("content"), m.GetBool("is_error") || is(m, "status", "error")).Tool = str(m, "name")
		return
	}
	out.say(Thinking, first(m, "reasoning_content", "reasoning"))
	contentBlocks(speaker, first(m, "content", "refusal"), out)
	chatCalls(first(m, "tool_calls", "function_call"), out)
	chatUsage(m, out)
}

func chatCalls(calls *value, out *output) {
	for _, call := range list(calls) {
		function := cmp.Or(first(call, "function", "custom"), call)
		out.call(str(call, "id"), str(function, "name"), first(function, "arguments", "args", "input"))
	}
}

func chatUsage(v *value, out *output) {
	if u := v.Get("usage"); has(u, "prompt_tokens") {
		out.spend(nil, chatTokens(u))
	} else if has(u, "input_tokens") {
		out.spend(nil, anthropicTokens(u))
	}
}

func chatTokens(u *value) Tokens {
	read := count(u, "prompt_tokens_details", "cached_tokens")
	return inclusive(count(u, "prompt_tokens"), count(u, "completion_tokens"), read, 0)
}
