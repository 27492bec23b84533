package standin

import (
	"encoding/json"
	"net/http"

	"github.com/tidwall/gjson"
)

func readGemini(body gjson.Result) (prompts, results []string) {
	for _, content := range body.Get(`contents.#(role=="user")#`).Array() {
		prompts = append(prompts, texts(content.Get("parts"))...)
		for _, response := range content.Get("parts.#.functionResponse.response").Array() {
			results = append(results, response.Get("output").String()+response.Get("error").String())
		}
	}
	return prompts, results
}

// Every answer counts 1,000 input tokens, 400 of them cached, and 50 of output with the thoughts.
func answerGemini(w http.ResponseWriter, _ gjson.Result, s Step, _ string) {
	switch {
	case s.Shell != "":
		s.Tool, s.Input = "run_shell_command", marshal(object{"command": s.Shell})
	case s.Write != "":
		s.Tool, s.Input = "write_file", marshal(object{"file_path": s.Write, "content": s.Content})
	case s.Read != "":
		s.Tool, s.Input = "read_file", marshal(object{"file_path": s.Read})
	}
	part := object{"text": s.Text}
	if s.Tool != "" {
		part = object{"functionCall": object{"name": s.Tool, "args": json.RawMessage(s.Input)}}
	}
	send(w, object{
		"candidates": []object{{"content": object{"role": "model", "parts": []object{part}}, "finishReason": "STOP"}},
		"usageMetadata": object{
			"promptTokenCount":        1000,
			"cachedContentTokenCount": 400,
			"candidatesTokenCount":    30,
			"thoughtsTokenCount":      20,
			"totalTokenCount":         1050,
		},
	})
}

func limitGemini(w http.ResponseWriter, _ gjson.Result, _ Step, _ string) {
	fail(w, http.StatusTooManyRequests, object{"error": object{
		"code": http.StatusTooManyRequests, "status": "RESOURCE_EXHAUSTED", "message": "Quota exceeded.",
		"details": []object{{
			"@type":      "type.googleapis.com/google.rpc.QuotaFailure",
			"violations": []object{{"quotaId": "GenerateRequestsPerDayPerProjectPerModel"}},
		}},
	}})
}
