package transcript

import (
	"cmp"
	"strconv"
	"strings"
)

// langSmith is LangSmith runs: a tree, a list, or a log of posts and patches.
var langSmith = &Format{
	Name:   "langsmith",
	detect: isLangSmith,
	parser: func() parser { return &runs{byID: map[string]*run{}} },
}

func isLangSmith(v *value) bool {
	return v.Exists("run_type") || v.Exists("runs", "0", "run_type")
}

type run struct {
	node
	kind, name string
	// A tool run's input and output. They are kept for every run, since its kind may come in a later line.
	given, gave Step
	finished    bool
}

type runs struct {
	all  []*run
	byID map[string]*run
}

func (r *runs) record(v *value, out *output) {
	for _, one := range list(cmp.Or(v.Get("runs"), v)) {
		if !one.Exists("run_type") && !one.Exists("id") {
			out.unknown = typeName(one)
			continue
		}
		r.merge(one, nil)
	}
}

func (r *runs) merge(v *value, parent *run) {
	id := cmp.Or(str(v, "id"), strconv.Itoa(len(r.all)))
	one := r.byID[id]
	if one == nil {
		one = &run{node: node{id: id}}
		r.byID[id] = one
		r.all = append(r.all, one)
	}
	if parent != nil {
		one.parentID = parent.id
		one.trace = parent.trace
		one.start = parent.start
	}
	set(&one.parentID, v, "parent_run_id")
	set(&one.trace, v, "trace_id")
	set(&one.kind, v, "run_type")
	set(&one.name, v, "name")
	set(&one.failure, v, "error")
	set(&one.model, v, "extra", "invocation_params", "model")
	set(&one.model, v, "extra", "metadata", "ls_model_name")
	one.start = cmp.Or(moment(v, "start_time"), one.start)
	one.end = cmp.Or(moment(v, "end_time"), one.end)
	if one.kind == "llm" || one.kind == "" {
		one.readModel(v)
	}
	if one.kind == "tool" || one.kind == "" {
		one.readTool(v)
	}
	for _, child := range v.GetArray("child_runs") {
		r.merge(child, one)
	}
}

func (r *run) readModel(v *value) {
	if inputs := v.Get("inputs"); size(inputs) > 0 {
		r.input = collect(func(out *output) {
			messages := list(first(inputs, "messages", "prompts", "input"))
			if len(messages) > 0 && messages[0].GetArray() != nil {
				messages = messages[0].GetArray()
			}
			for _, m := range messages {
				langChainMessage(m, User, out)
			}
		})
	}
	outputs := v.Get("outputs")
	generation := cmp.Or(outputs.Get("generations", "0", "0"), outputs.Get("generations", "0"))
	reply := cmp.Or(
		first(generation, "message", "text"),
		outputs.Get("choices", "0", "message"),
		outputs.Get("messages", "0"),
		first(outputs, "output"),
		outputs,
	)
	if reply == nil {
		return
	}
	r.output = collect(func(out *output) { langChainMessage(reply, Assistant, out) })
	fields := langChainFields(reply)
	set(&r.model, outputs, "model")
	set(&r.model, fields, "response_metadata", "model")
	set(&r.model, fields, "response_metadata", "model_name")
	langChainUsage := cmp.Or(
		first(fields, "usage_metadata"),
		first(outputs, "usage_metadata"),
		first(v.Get("extra", "metadata"), "usage_metadata"),
	)
	chatUsage := cmp.Or(first(outputs.Get("llm_output"), "token_usage"), first(outputs, "usage"), v)
	if langChainUsage != nil {
		r.tokens = new(langChainTokens(langChainUsage))
	} else if has(chatUsage, "prompt_tokens") {
		r.tokens = new(chatTokens(chatUsage))
	}
}

func langChainTokens(u *value) Tokens {
	details := u.Get("input_token_details")
	read, written := count(details, "cache_read"), count(details, "cache_creation")
	return inclusive(count(u, "input_tokens"), count(u, "output_tokens"), read, written)
}

func (r *run) readTool(v *value) {
	if inputs := v.Get("inputs"); size(inputs) == 1 && inputs.Exists("input") {
		r.given.Text = literal(inputs.Get("input"))
	} else if has(inputs) {
		r.given.Text = literal(inputs)
	}
	if outputs := v.Get("outputs"); has(outputs) {
		message := langChainFields(cmp.Or(outputs.Get("output"), outputs))
		r.given.CallID = str(message, "tool_call_id")
		r.finished = true
		r.gave.Text = text(cmp.Or(message.Get("content"), message))
		r.gave.Error = is(message, "status", "error")
	}
}

func langChainFields(m *value) *value {
	if m.Exists("lc") || m.Exists("type") {
		return cmp.Or(m.Get("kwargs"), m.Get("data"), m)
	}
	return m
}

func langChainMessage(m *value, speaker Kind, out *output) {
	fields := langChainFields(m)
	if m.GetStringBytes() != nil {
		out.say(speaker, m)
		return
	}
	role := cmp.Or(str(fields, "role"), str(fields, "type"))
	if class := m.GetArray("id"); role == "" && len(class) > 0 {
		role = str(class[len(class)-1])
	}
	role, _, _ = strings.Cut(strings.ToLower(cmp.Or(role, str(m, "type"))), "message")
	if role != "" {
		speaker = speakerOf(role)
	}
	if speaker == ToolResult {
		out.result(str(fields, "tool_call_id"), fields.Get("content"), is(fields, "status", "error"))
		return
	}
	start := len(out.drafts)
	contentBlocks(speaker, fields.Get("content"), out)
	for _, d := range out.drafts[start:] {
		if d.Kind == ToolCall {
			return // tool_calls only repeats the blocks
		}
	}
	chatCalls(cmp.Or(fields.Get("tool_calls"), fields.Get("additional_kwargs", "tool_calls")), out)
}

func (r *runs) finish(out *output) {
	nodes := make([]*node, len(r.all))
	for i, one := range r.all {
		switch one.kind {
		case "llm":
		case "tool":
			one.node = node{
				id:       one.id,
				trace:    one.trace,
				parentID: one.parentID,
				start:    one.start,
				end:      one.end,
				failure:  one.failure,
			}
			one.call = &Step{Kind: ToolCall, Tool: one.name, CallID: one.given.CallID, Text: one.given.Text}
			if one.finished || one.failure != "" || !one.end.IsZero() {
				failed := one.gave.Error || one.failure != ""
				one.result = &Step{Kind: ToolResult, Text: cmp.Or(one.failure, one.gave.Text), Error: failed}
			}
		default:
			one.node = node{id: one.id, trace: one.trace, parentID: one.parentID, start: one.start}
		}
		nodes[i] = &one.node
	}
	flatten(nodes, out)
}
