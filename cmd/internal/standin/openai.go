package standin

import (
	"net/http"
	"strings"

	"github.com/tidwall/gjson"

	"phax.dev/phax/eval/dag"
)

func readOpenAI(body gjson.Result) (prompts, results []string) {
	for _, item := range body.Get("input").Array() {
		if item.Get("role").String() == "user" {
			prompts = append(prompts, texts(item.Get("content"))...)
		} else if strings.HasSuffix(item.Get("type").String(), "_call_output") {
			results = append(results, strings.Join(texts(item.Get("output")), "\n"))
		}
	}
	return prompts, results
}

// Every answer counts 1,000 input tokens, 400 of them cached, and 50 of output.
func answerOpenAI(w http.ResponseWriter, body gjson.Result, s Step, id string) {
	send(w, object{"type": "response.created", "response": object{"id": "resp_" + id}})
	send(w, object{"type": "response.output_item.done", "item": itemOpenAI(body, s, id)})
	send(w, object{"type": "response.completed", "response": object{"id": "resp_" + id, "usage": object{
		"input_tokens": 1000, "input_tokens_details": object{"cached_tokens": 400},
		"output_tokens": 50, "output_tokens_details": object{"reasoning_tokens": 20}, "total_tokens": 1050,
	}}})
}

func itemOpenAI(body gjson.Result, s Step, id string) object {
	freeform := func(name, input string) object {
		return object{"type": "custom_tool_call", "call_id": "call_" + id, "name": name, "input": input}
	}
	// Most models get one tool, which runs JavaScript that calls the others.
	direct := body.Get(`tools.#(name=="exec_command")`).Exists()
	if s.Read != "" {
		s.Shell = "cat " + dag.Quote(s.Read)
	}
	if s.Shell != "" {
		s.Tool, s.Input = "exec_command", marshal(object{"cmd": s.Shell, "yield_time_ms": 30000})
	}
	switch {
	case s.Write != "":
		lines := strings.ReplaceAll(strings.TrimSuffix(s.Content, "\n"), "\n", "\n+")
		patch := "*** Begin Patch\n*** Add File: " + s.Write + "\n+" + lines + "\n*** End Patch\n"
		if direct {
			return freeform("apply_patch", patch)
		}
		return freeform("exec", "text(await tools.apply_patch("+marshal(patch)+"))")
	case s.Tool != "" && direct:
		return object{"type": "function_call", "call_id": "call_" + id, "name": s.Tool, "arguments": s.Input}
	case s.Tool != "":
		return freeform("exec", "text(await tools."+s.Tool+"("+s.Input+"))")
	}
	content := []object{{"type": "output_text", "text": s.Text}}
	return object{"type": "message", "role": "assistant", "id": "msg_" + id, "content": content}
}

func limitOpenAI(w http.ResponseWriter, _ gjson.Result, s Step, _ string) {
	limit := object{"type": "usage_limit_reached", "plan_type": "plus", "resets_at": s.LimitUntil.Unix()}
	fail(w, http.StatusTooManyRequests, object{"error": limit})
}
