package agent_test

import (
	"context"
	"errors"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"phax.dev/phax/eval/dag"
	"phax.dev/phax/exec/agent"
	"phax.dev/phax/exec/fault"
	"phax.dev/phax/providers"
)

// subject is an adapter with the output of a call that ends in "Done.".
type subject struct {
	name, provider, success string
	// session is the id in that output, if it has one.
	session string
	// ends is set if the output has a last event.
	ends bool
}

var subjects = []subject{
	{"claude", dag.Hub, replay("claude-success-tools"), "11111111-1111-4111-8111-111111111111", true},
	{"codex", dag.Codex, replay("codex-success-tools"), "01a2d6ba-da1d-7730-8de0-07fa2a855a50", true},
	{"gemini", gemini, replay("gemini-success-tools"), "82ad38f1-dfca-4bf6-952e-e2a533d20a3d", true},
	{"vibe-messages", dag.Vibe, replay("vibe-messages"), "", false},
	{"vibe-entries", dag.Vibe, replay("vibe-entries"), "vibe-session", false},
	{"plain", plain, "echo Done.", "", false},
}

// conformance is what every adapter must do.
var conformance = map[string]func(*testing.T, *rig, subject){
	"reports the last message and the session": func(t *testing.T, r *rig, s subject) {
		var updates []providers.Update
		r.call.OnUpdate = func(u providers.Update) { updates = append(updates, u) }
		out := r.run(s.success)
		if out.Failure != nil || out.Message != "Done." || out.Session.ID != s.session {
			t.Errorf("got %+v, %+v", out, out.Failure)
		}
		if !slices.ContainsFunc(updates, func(u providers.Update) bool { return u.Session == s.session }) ||
			!slices.ContainsFunc(updates, func(u providers.Update) bool { return u.Activity != "" }) {
			t.Errorf("updates were %+v", updates)
		}
		holds(t, "the model", r.read("args")+r.read("env"), r.call.Route.Model)
	},
	"resumes with its flags repeated": func(t *testing.T, r *rig, s subject) {
		if s.provider == plain {
			t.Skip("it declares no sessions")
		}
		r.call.Request.Session.ID = "earlier-session"
		r.run(s.success)
		call := r.read("args") + r.read("env")
		holds(t, "the call", call, "resume earlier-session", r.call.Route.Model, "!--session-id")
	},
	"delivers a large prompt whole, as text": func(t *testing.T, r *rig, s subject) {
		r.call.Request.Prompt = "/clear " + strings.Repeat("é$(x) {model}\n", 100_000)
		r.run(s.success)
		if got := r.read("stdin"); !strings.HasSuffix(got, r.call.Request.Prompt) || strings.HasPrefix(got, "/") {
			t.Errorf("stdin was %d bytes, from %.40q", len(got), got)
		}
	},
	"fails without output": func(t *testing.T, r *rig, _ subject) {
		if out := r.run("exit 0"); kindOf(out) != providers.Fatal {
			t.Errorf("got %+v", out)
		}
	},
	"fails on a bad exit code, whatever the model said": func(t *testing.T, r *rig, s subject) {
		const talk = "Error 429: rate limits exceeded, usage limit, daily quota"
		out := r.run(s.success + " | sed 's/Done./" + talk + "/'; echo broken >&2; exit 3")
		if kindOf(out) != providers.Fatal || out.Failure.ExitCode != 3 || out.Failure.Excerpt != "broken" {
			t.Errorf("got %+v", out.Failure)
		}
	},
	"is not misled by talk of limits": func(t *testing.T, r *rig, s subject) {
		if out := r.run(s.success + " | sed 's/Done./rate limit 429: usage limit reached/'"); out.Failure != nil {
			t.Errorf("got %+v", out.Failure)
		}
	},
	"stops a silent CLI and keeps its session": func(t *testing.T, r *rig, s subject) {
		r.call.Idle = 500 * time.Millisecond
		out := r.run(s.success + " | head -n 1; exec sleep 60")
		if kindOf(out) != providers.TimedOut || out.Session.ID != s.session {
			t.Errorf("got %+v", out)
		}
	},
	"keeps the session when cancelled": func(t *testing.T, r *rig, s subject) {
		ctx, cancel := context.WithCancel(context.Background())
		defer cancel()
		r.call.OnUpdate = func(u providers.Update) {
			if u.Activity != "" {
				cancel()
			}
		}
		r.install("trap 'exit 0' TERM; " + s.success + " | head -n 4; sleep 60 & wait")
		out, err := agent.Run(ctx, r.call)
		if !errors.Is(err, context.Canceled) || out.Failure == nil || out.Session.ID != s.session {
			t.Errorf("got %+v, %v", out, err)
		}
	},
	"skips a huge line in bounded memory": func(t *testing.T, r *rig, s subject) {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		out := r.run("head -c 64000000 /dev/zero; echo; " + s.success)
		runtime.ReadMemStats(&after)
		allocated := after.TotalAlloc - before.TotalAlloc
		if out.Failure != nil || out.Message != "Done." || allocated > 40<<20 {
			t.Errorf("got %+v after allocating %d bytes", out, allocated)
		}
	},
	"takes no earlier message for a last one that is too long": func(t *testing.T, r *rig, s subject) {
		r.write("pad", strings.Repeat(" ", 5<<20))
		out := r.run(s.success + ` | while read -r line; do
			case $line in *'"result":'*) ;; *Done.*) printf '%s\n' "$line" | sed s/Done./Wait./; esac
			case $line in *Done.*) cat "$RIG/pad"; esac
			printf '%s\n' "$line"
		done`)
		if kindOf(out) != providers.Fatal || !strings.Contains(out.Failure.Message, "over the limit of 4 MB") {
			t.Errorf("got %+v, %+v", out, out.Failure)
		}
	},
	"drops the marks of an outer CLI and masks secrets": func(t *testing.T, r *rig, s subject) {
		for _, name := range []string{"CLAUDECODE", "CODEX_THREAD_ID", "GEMINI_CLI", "GIT_DIR"} {
			t.Setenv(name, "outer-mark")
		}
		var transcript strings.Builder
		token := "ghp_" + strings.Repeat("a1", 18)
		r.call.Env, r.call.Transcript = []string{"PHAX_STEP=work"}, &transcript
		out := r.run(s.success + " | sed 's/Done./Found " + token + "/'")
		holds(t, "the environment", r.read("env"), "PHAX_STEP=work", "!outer-mark")
		holds(t, "the transcript", transcript.String(), "Found [masked]", "!"+token)
		holds(t, "the message", out.Message, "Found [masked]")
	},
	"refuses a CLI that is not installed": func(t *testing.T, r *rig, _ subject) {
		t.Setenv("PATH", r.path("bin"))
		_, err := agent.Preflight(context.Background(), r.call.Route, r.call.Policy)
		if err == nil || fault.From(err).Kind != fault.Preflight || !strings.Contains(fault.From(err).Next, "install") {
			t.Errorf("got %+v", err)
		}
	},
	"opens a session for a person": func(t *testing.T, r *rig, s subject) {
		session := providers.Session{ID: "earlier-session"}
		argv, env := agent.Interactive(r.call.Route, session, r.path("repo"), r.dir, "")
		resumes := slices.Contains(argv, session.ID)
		hasSessions := s.provider != plain
		if argv[0] != r.call.Route.CLI.Executable || !slices.Contains(env, "RIG="+r.dir) || resumes != hasSessions {
			t.Errorf("got %q", argv)
		}
	},
}

func TestConformance(t *testing.T) {
	for _, s := range subjects {
		for name, check := range conformance {
			t.Run(s.name+"/"+name, func(t *testing.T) { check(t, newRig(t, s.provider, dag.Unsafe, ""), s) })
		}
	}
}

func TestResultWithoutExit(t *testing.T) {
	for _, s := range subjects {
		if !s.ends {
			continue
		}
		r := newRig(t, s.provider, dag.Unsafe, "")
		if out := r.run(s.success + "; exec sleep 600"); out.Failure != nil || out.Message != "Done." {
			t.Errorf("%s: got %+v", s.name, out.Failure)
		}
	}
}
