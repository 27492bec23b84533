package agent

import (
	"context"
	"encoding/json"
	"io"
	"strings"

	"phax.dev/phax/providers"
)

// Question is a call that changes no worktree, so that nothing of a failed try is worth keeping.
type Question struct {
	Prompt string
	// Session holds the earlier turns, if there were any. Recap stands in for
	// them, before Prompt, if there is no session or it cannot be resumed.
	Session providers.Session
	Recap   string

	Access providers.Access
	// Schema, if set, is a JSON Schema for the answer. Decode reads it.
	Schema []byte
	// Env holds the variables to add.
	Env []string
	// Transcript, if set, gets the CLI's stdout with secrets masked.
	Transcript io.Writer
}

// Ask puts a question. The outcome is that of its last try, with the usage of all its tries.
func (c *Caller) Ask(ctx context.Context, q Question) (providers.Outcome, error) {
	conversation := &asking{Question: q}
	err := c.Call(ctx, conversation)
	return conversation.outcome, asFault(err)
}

// asking is the Conversation of a Question.
type asking struct {
	Question
	outcome providers.Outcome
}

func (a *asking) Open(context.Context, providers.Route) (Try, error) {
	request := providers.Request{Prompt: a.Prompt, Session: a.Session, Access: a.Access, Schema: a.Schema}
	if a.Session.ID == "" {
		request.Prompt = a.Recap + a.Prompt
	}
	return Try{Request: request, Env: a.Env, Transcript: a.Transcript}, nil
}

func (a *asking) Close(_ context.Context, outcome providers.Outcome, err error) error {
	outcome.Usage = outcome.Usage.Plus(a.outcome.Usage)
	a.outcome = outcome
	return err
}

func (a *asking) Forget() { a.Session = providers.Session{} }

// Decode reads the JSON object in an agent's message, which a CLI that cannot enforce a schema tends
// to put among words and fences. judge gives the verdict on it, by the schema that the agent was sent.
func Decode[T any](message string, judge func(object []byte) error) (T, error) {
	var answer T
	var object json.RawMessage
	start := max(0, strings.Index(message, "{"))
	if err := json.NewDecoder(strings.NewReader(message[start:])).Decode(&object); err != nil {
		return answer, err
	}
	if err := judge(object); err != nil {
		return answer, err
	}
	err := json.Unmarshal(object, &answer)
	return answer, err
}
