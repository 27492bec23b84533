package codex

import (
	"cmp"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"phax.dev/phax/providers"
	"phax.dev/phax/providers/transcript"
)

type reader struct {
	*providers.Stream
	launch    providers.Launch
	completed bool
	// failed is the turn's error. Plain error events are retries, and end nothing.
	failed *providers.Failure
}

func (r *reader) Read(line []byte) (providers.Update, bool) {
	record, update := r.Decode(line)
	switch record.Type {
	case "item.completed":
		update.RanCommand = gjson.GetBytes(line, "item.type").String() == "command_execution"
	case "turn.completed":
		r.completed = true
	case "turn.failed":
		r.failed = classify(gjson.GetBytes(line, "error.message").String(), r.launch.Session.ID != "", time.Now())
	}
	return update, r.completed || r.failed != nil
}

func (r *reader) End(exitCode int, stderr string) providers.Outcome {
	out := providers.Outcome{Message: r.Message, Session: r.launch.Session}
	if id := r.Session(); id != "" && id != out.Session.ID {
		out.Session = providers.Session{ID: id}
	}
	// Codex counts by thread, and prints the count only for a turn that completes.
	total := r.Usage()
	if !r.completed {
		total = r.storedUsage()
	}
	if total != (providers.Usage{}) {
		out.Usage = total.Since(out.Session.Counted)
		out.Session.Counted = total
	}
	switch {
	case r.failed != nil:
		out.Failure = r.failed
	case r.completed:
		out.Failure = providers.Finished(exitCode, stderr, out.Message)
	default:
		out.Failure = providers.NoResult(exitCode, stderr)
		if r.launch.Session.ID != "" && r.Session() == "" && strings.Contains(stderr, "no rollout found") {
			out.Failure.Kind = providers.NoSession
		}
	}
	return out
}

// storedUsage is the thread's count in its session file, or zero if that cannot be read.
func (r *reader) storedUsage() providers.Usage {
	sessions := os.DirFS(filepath.Join(r.launch.StateDir(), "sessions"))
	names, _ := fs.Glob(sessions, "*/*/*/rollout-*-"+r.Session()+".jsonl")
	if len(names) != 1 {
		return providers.Usage{}
	}
	// A pipe would never end.
	if info, err := fs.Lstat(sessions, names[0]); err != nil || !info.Mode().IsRegular() {
		return providers.Usage{}
	}
	file, err := sessions.Open(names[0])
	if err != nil {
		return providers.Usage{}
	}
	defer func() { _ = file.Close() }()
	stored := providers.NewStream(transcript.Codex, r.launch.Price)
	lines := transcript.NewLines(func(line transcript.Line) { stored.Decode(line.Bytes) })
	if _, err := io.Copy(lines, file); err != nil {
		return providers.Usage{}
	}
	return stored.Usage()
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
