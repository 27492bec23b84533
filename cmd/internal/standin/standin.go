// Package standin is a scripted model on loopback, for tests that run the real agent
// CLIs. It speaks the Anthropic Messages, OpenAI Responses and Gemini APIs.
package standin

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tidwall/gjson"
)

// Conversation answers the requests whose latest known prompt holds all of Match.
// Each request takes the next step, and the last step repeats.
type Conversation struct {
	Match []string
	Steps []Step
}

// Step is one answer of the model: a tool call, an error, or else Text, which ends the turn.
type Step struct {
	Text string
	// Shell runs a command; Write creates a file with Content; Read opens one.
	Shell, Write, Content, Read string
	// Tool calls any tool by its name in the CLI, with the JSON in Input.
	Tool, Input string
	// Status fails the request with that HTTP status.
	Status int
	// LimitUntil fails it as a usage limit that ends then.
	LimitUntil time.Time
	// Before runs first. It may block, to hold one conversation until another gets somewhere.
	Before func()
}

// Request is what a CLI sent.
type Request struct {
	// API is "anthropic", "openai" or "gemini".
	API    string
	Path   string
	Header http.Header
	Body   string
	// Results are the outputs of the conversation's tool calls so far.
	Results []string
}

// Server is a running scripted model.
type Server struct {
	URL string

	t        testing.TB
	mu       sync.Mutex
	script   []Conversation
	taken    []int
	requests []Request
}

// dialect is one model API.
type dialect struct {
	name, suffix string
	// read returns the user's texts and the tools' results, oldest first.
	read          func(body gjson.Result) (prompts, results []string)
	answer, limit func(w http.ResponseWriter, body gjson.Result, s Step, id string)
}

var dialects = []dialect{
	{"anthropic", "/v1/messages", readAnthropic, answerAnthropic, limitAnthropic},
	{"openai", "/responses", readOpenAI, answerOpenAI, limitOpenAI},
	{"gemini", ":streamGenerateContent", readGemini, answerGemini, limitGemini},
}

// Start serves the script until the test ends. A prompt that nothing matches fails the test.
func Start(t testing.TB, script ...Conversation) *Server {
	s := &Server{t: t, script: script, taken: make([]int, len(script))}
	server := httptest.NewServer(http.HandlerFunc(s.serve))
	t.Cleanup(server.Close)
	s.URL = server.URL
	return s
}

// Requests returns the model requests so far.
func (s *Server) Requests() []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

func (s *Server) serve(w http.ResponseWriter, r *http.Request) {
	i := slices.IndexFunc(dialects, func(d dialect) bool { return strings.HasSuffix(r.URL.Path, d.suffix) })
	if r.Header.Get("Upgrade") != "" {
		w.WriteHeader(http.StatusUpgradeRequired) // Codex then falls back to HTTP.
		return
	}
	raw, err := io.ReadAll(r.Body)
	if i < 0 || err != nil {
		http.NotFound(w, r)
		return
	}
	api := dialects[i]
	body := gjson.ParseBytes(raw)
	prompts, results := api.read(body)
	step, id := s.next(Request{api.name, r.URL.Path, r.Header, string(raw), results}, prompts)
	if step.Before != nil {
		step.Before()
	}
	switch {
	case step.Status != 0:
		failure := object{"type": "api_error", "code": step.Status, "message": http.StatusText(step.Status)}
		fail(w, step.Status, object{"type": "error", "error": failure})
	case !step.LimitUntil.IsZero():
		api.limit(w, body, step, id)
	default:
		api.answer(w, body, step, id)
	}
}

func (s *Server) next(r Request, prompts []string) (Step, string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.requests = append(s.requests, r)
	for _, prompt := range slices.Backward(prompts) {
		for i, c := range s.script {
			if !slices.ContainsFunc(c.Match, func(text string) bool { return !strings.Contains(prompt, text) }) {
				s.taken[i]++
				return c.Steps[min(s.taken[i], len(c.Steps))-1], fmt.Sprintf("%d", len(s.requests))
			}
		}
	}
	s.t.Errorf("no conversation matches the prompts %q", prompts)
	return Step{Status: http.StatusBadRequest}, ""
}

// object is a JSON object on its way out.
type object = map[string]any

func marshal(v any) string {
	text, _ := json.Marshal(v)
	return string(text)
}

func fail(w http.ResponseWriter, status int, body object) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_, _ = io.WriteString(w, marshal(body))
}

// send writes one server-sent event.
func send(w http.ResponseWriter, event object) {
	w.Header().Set("Content-Type", "text/event-stream")
	if name, ok := event["type"]; ok {
		_, _ = fmt.Fprintf(w, "event: %s\n", name)
	}
	_, _ = fmt.Fprintf(w, "data: %s\n\n", marshal(event))
}

// texts returns a content field's text, whether it is a string or a list of blocks.
func texts(content gjson.Result) []string {
	if !content.IsArray() {
		return []string{content.String()}
	}
	var all []string
	for _, text := range content.Get("#.text").Array() {
		all = append(all, text.String())
	}
	return all
}
