package transcript

import "cmp"

// vercel is a saved result of the Vercel AI SDK's generateText, version 4 or later.
var vercel = &Format{Name: "vercel", detect: isVercel, parser: func() parser { return aiSDK{} }}

func isVercel(v *value) bool {
	steps := vercelSteps(v)
	return len(steps) > 0 && steps[0].Exists("finishReason")
}

func vercelSteps(v *value) []*value {
	if steps := v.GetArray("steps"); len(steps) > 0 {
		return steps // the top level only repeats them
	}
	return list(v)
}

type aiSDK struct{}

func (aiSDK) record(v *value, out *output) {
	if !isVercel(v) {
		out.unknown = typeName(v)
		return
	}
	out.say(User, v.Get("prompt"))
	for _, step := range vercelSteps(v) {
		out.time = moment(step, "response", "timestamp")
		set(&out.model, v, "response", "modelId")
		set(&out.model, step, "response", "modelId")
		if step.Exists("content") {
			vercelParts(step, out)
		} else {
			out.say(Thinking, step.Get("reasoning"))
			out.say(Assistant, step.Get("text"))
			for _, call := range step.GetArray("toolCalls") {
				out.call(str(call, "toolCallId"), str(call, "toolName"), first(call, "args", "input"))
			}
			for _, result := range step.GetArray("toolResults") {
				out.result(str(result, "toolCallId"), first(result, "result", "output"), result.GetBool("isError"))
			}
		}
		vercelUsage(step, out)
	}
}

func vercelParts(step *value, out *output) {
	for _, part := range step.GetArray("content") {
		id := str(part, "toolCallId")
		switch str(part, "type") {
		case "text":
			out.say(Assistant, part.Get("text"))
		case "reasoning":
			out.say(Thinking, part.Get("text"))
		case "tool-call":
			out.call(id, str(part, "toolName"), part.Get("input"))
		case "tool-result":
			out.result(id, part.Get("output"), false)
		case "tool-error":
			out.result(id, cmp.Or(vercelAnswer(step, id), part.Get("error")), true)
		default:
			out.add(Assistant, part)
		}
	}
}

// vercelAnswer finds what the model was told, since an Error is saved as {}.
func vercelAnswer(step *value, id string) *value {
	if messages := step.GetArray("response", "messages"); len(messages) > 0 {
		for _, part := range messages[len(messages)-1].GetArray("content") {
			if is(part, "toolCallId", id) {
				return part.Get("output", "value")
			}
		}
	}
	return nil
}

func vercelUsage(step *value, out *output) {
	u := step.Get("usage")
	in, produced := first(u, "inputTokens", "promptTokens"), first(u, "outputTokens", "completionTokens")
	if in == nil && produced == nil {
		return
	}
	meta := step.Get("providerMetadata")
	read := cmp.Or(count(u, "inputTokenDetails", "cacheReadTokens"), count(u, "cachedInputTokens"),
		count(meta, "anthropic", "cacheReadInputTokens"), count(meta, "openai", "cachedPromptTokens"))
	written := cmp.Or(count(u, "inputTokenDetails", "cacheWriteTokens"),
		count(meta, "anthropic", "cacheCreationInputTokens"))
	if meta.Exists("anthropic") && !u.Exists("inputTokenDetails") {
		// Before version 6 the counts are the provider's own, and Anthropic's input leaves out the cache.
		out.spend(nil, Tokens{count(in), count(produced), read, written})
		return
	}
	out.spend(nil, inclusive(count(in), max(count(produced), count(u, "totalTokens")-count(in)), read, written))
}
