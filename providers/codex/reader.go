package codex

import (
	"cmp"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"phax.dev/phax/providers"
)

type reader struct {
	*providers.Stream
	job       providers.Job
	completed bool
	// failed is the turn's error. Plain error events are retries, and end nothing.
	failed *providers.Failure
}

func (r *reader) Read(line []byte) (providers.Update, bool) {
	record, update := r.Decode(line)
	switch record.Type {
	case "turn.completed":
		r.completed = true
	case "turn.failed":
		r.failed = classify(gjson.GetBytes(line, "error.message").String(), r.job.Session.ID != "", time.Now())
	}
	return update, r.completed || r.failed != nil
}

func (r *reader) End(exitCode int, stderr string) providers.Outcome {
	out := providers.Outcome{Message: r.Message, Session: r.job.Session}
	if id := r.Session(); id != "" && id != out.Session.ID {
		out.Session = providers.Session{ID: id}
	}
	switch {
	case r.failed != nil:
		out.Failure = r.failed
	case r.completed:
		// The count is the thread's, so it also settles earlier turns that failed.
		out.Usage, out.Session.Counted = r.Usage().Since(out.Session.Counted), r.Usage()
		out.Failure = providers.Finished(exitCode, stderr, out.Message)
	default:
		out.Failure = providers.NoResult(exitCode, stderr)
		if r.job.Session.ID != "" && r.Session() == "" && strings.Contains(stderr, "no rollout found") {
			out.Failure.Kind = providers.NoSession
		}
	}
	return out
}

// classify reads the message of turn.failed, which is Codex's own and comes with no code.
func classify(message string, resumed bool, now time.Time) *providers.Failure {
	f := &providers.Failure{Kind: providers.Fatal, Message: cmp.Or(message, "the turn failed")}
	text := strings.ReplaceAll(message, "’", "'")
	starts := func(prefixes ...string) bool {
		for _, prefix := range prefixes {
			if strings.HasPrefix(text, prefix) {
				return true
			}
		}
		return false
	}
	switch {
	case starts("You've hit your usage limit", "Quota exceeded"):
		f.Kind, f.ResetsAt = providers.UsageLimit, resetTime(text, now)
	case starts("Codex ran out of room") && resumed:
		f.Kind = providers.NoSession
	case starts("unexpected status "):
		code, _, _ := strings.Cut(strings.TrimPrefix(text, "unexpected status "), " ")
		status, _ := strconv.Atoi(code)
		f.Kind = providers.StatusKind(status)
	case starts("Missing environment variable", "Your access token could not be refreshed"):
		f.Kind = providers.Login
	case starts("exceeded retry limit", "rate limit exceeded", "We're currently experiencing high demand",
		"Selected model is at capacity", "stream disconnected", "Connection failed"):
		f.Kind = providers.Passing
	}
	return f
}

// resetTime reads "try again at 4:02 PM." or "… at Jan 5th, 2027 9:01 AM.". Codex prints
// these in the zone that it shares with phax, and cuts them to the minute.
func resetTime(text string, now time.Time) time.Time {
	_, when, _ := strings.Cut(text, "ry again at ")
	when = strings.NewReplacer("st,", ",", "nd,", ",", "rd,", ",", "th,", ",", ".", "").Replace(strings.TrimSpace(when))
	for _, dated := range []string{when, now.Format("Jan 2, 2006 ") + when} {
		if at, err := time.ParseInLocation("Jan 2, 2006 3:04 PM", dated, now.Location()); err == nil {
			return at.Add(time.Minute)
		}
	}
	return time.Time{}
}
