package vibe

import (
	"bytes"
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"phax.dev/phax/providers"
	"phax.dev/phax/providers/transcript"
)

// reader follows either of Vibe's stream shapes. Neither has usage or a last event.
type reader struct {
	*providers.Stream
	launch  providers.Launch
	started time.Time
	// plain is the last line that was not JSON: Vibe prints some errors on stdout.
	plain string
}

func (r *reader) Read(line []byte) (providers.Update, bool) {
	record, update := r.Decode(line)
	if text := bytes.TrimSpace(line); !record.JSON && len(text) > 0 {
		r.plain = string(text[:min(len(text), 1000)])
	}
	if slices.ContainsFunc(record.Steps, func(s transcript.Step) bool { return s.Kind == transcript.ToolCall }) {
		r.Message = "" // What was said on the way is not the last word.
	}
	return update, false
}

func (r *reader) End(exitCode int, stderr string) providers.Outcome {
	meta := r.meta()
	out := providers.Outcome{Message: r.Message, Session: r.launch.Session}
	// Older versions give a resumed session a new id, and count from zero.
	if id := cmp.Or(r.Session(), meta.Get("session_id").String()); id != "" && id != out.Session.ID {
		out.Session = providers.Session{ID: id}
	}
	if stats := meta.Get("stats"); stats.Exists() {
		cached := stats.Get("session_cached_tokens").Int()
		total := providers.Usage{
			Input:     stats.Get("session_prompt_tokens").Int() - cached,
			Output:    stats.Get("session_completion_tokens").Int(),
			CacheRead: cached,
		}.At(r.launch.Price)
		total.CostUSD = cmp.Or(stats.Get("session_cost").Float(), total.CostUSD)
		out.Usage = total.Since(out.Session.Counted)
		out.Session.Counted = total
	}
	reason := cmp.Or(providers.LastLine(stderr), r.plain)
	if exitCode == 0 && r.plain == "Bye!" {
		out.Failure = &providers.Failure{Kind: providers.Fatal, Message: "Vibe was interrupted"}
		return out
	}
	out.Failure = providers.Finished(exitCode, reason, out.Message)
	if exitCode != 0 {
		out.Failure.Kind = r.classify(stderr + "\n" + r.plain)
	}
	return out
}

// classify reads Vibe's own error text, which is all there is. Neither the model nor a tool writes it.
func (r *reader) classify(text string) providers.FailureKind {
	text = strings.ToLower(text)
	switch {
	case strings.Contains(text, "invalid api key") || strings.Contains(text, "missing mistral_api_key"):
		return providers.Login
	case strings.Contains(text, "rate limits exceeded"):
		return providers.Passing
	case r.launch.Session.ID != "" && strings.Contains(text, "session") && strings.Contains(text, "not found"):
		return providers.NoSession
	}
	return providers.Fatal
}

// meta returns the newest meta.json that Vibe wrote for this folder during the call.
func (r *reader) meta() gjson.Result {
	dir := filepath.Join(r.launch.StateDir(), "logs", "session")
	entries, _ := os.ReadDir(dir)
	real, _ := filepath.EvalSymlinks(r.launch.Dir)
	// File times are coarser than the clock.
	newest, since := gjson.Result{}, r.started.Add(-20*time.Millisecond)
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name(), "meta.json")
		info, err := os.Stat(path)
		if err != nil || !info.Mode().IsRegular() || info.ModTime().Before(since) {
			continue
		}
		data, _ := os.ReadFile(path)
		meta := gjson.ParseBytes(data)
		if workDir := meta.Get("environment.working_directory").String(); workDir == r.launch.Dir || workDir == real {
			newest, since = meta, info.ModTime()
		}
	}
	return newest
}
