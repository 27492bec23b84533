package standin

import (
	"net/http"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
)

func readAnthropic(body gjson.Result) (prompts, results []string) {
	for _, message := range body.Get(`messages.#(role=="user")#`).Array() {
		prompts = append(prompts, texts(message.Get("content"))...)
		for _, result := range message.Get(`content.#(type=="tool_result")#`).Array() {
			results = append(results, strings.Join(texts(result.Get("content")), "\n"))
		}
	}
	return prompts, results
}

// Every answer counts 1,000 input tokens, 300 read from the cache, 200 written to it, and 50 of output.
func answerAnthropic(w http.ResponseWriter, body gjson.Result, s Step, id string) {
	switch {
	case s.Shell != "":
		s.Tool, s.Input = "Bash", marshal(object{"command": s.Shell})
	case s.Write != "":
		s.Tool, s.Input = "Write", marshal(object{"file_path": s.Write, "content": s.Content})
	case s.Read != "":
		s.Tool, s.Input = "Read", marshal(object{"file_path": s.Read})
	}
	block := object{"type": "text", "text": ""}
	delta := object{"type": "text_delta", "text": s.Text}
	stop := "end_turn"
	if s.Tool != "" {
		block = object{"type": "tool_use", "id": "toolu_" + id, "name": s.Tool, "input": object{}}
		delta = object{"type": "input_json_delta", "partial_json": s.Input}
		stop = "tool_use"
	}
	send(w, object{"type": "message_start", "message": object{
		"id":      "msg_" + id,
		"type":    "message",
		"role":    "assistant",
		"model":   body.Get("model").String(),
		"content": []object{},
		"usage": object{
			"input_tokens":                1000,
			"output_tokens":               1,
			"cache_creation_input_tokens": 200,
			"cache_read_input_tokens":     300,
		},
	}})
	send(w, object{"type": "content_block_start", "index": 0, "content_block": block})
	send(w, object{"type": "content_block_delta", "index": 0, "delta": delta})
	send(w, object{"type": "content_block_stop", "index": 0})
	send(w, object{"type": "message_delta", "delta": object{"stop_reason": stop}, "usage": object{"output_tokens": 50}})
	send(w, object{"type": "message_stop"})
}

// Claude Code takes these headers for a usage limit only when it has a subscription's token.
func limitAnthropic(w http.ResponseWriter, _ gjson.Result, s Step, _ string) {
	w.Header().Set("anthropic-ratelimit-unified-status", "rejected")
	w.Header().Set("anthropic-ratelimit-unified-reset", strconv.FormatInt(s.LimitUntil.Unix(), 10))
	w.Header().Set("anthropic-ratelimit-unified-representative-claim", "five_hour")
	limit := object{"type": "rate_limit_error", "message": "Limit reached."}
	fail(w, http.StatusTooManyRequests, object{"type": "error", "error": limit})
}
