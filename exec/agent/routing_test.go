package agent_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"phax.dev/phax/eval"
	"phax.dev/phax/eval/dag"
	"phax.dev/phax/providers/route"
)

const allEnabled = `providers: [_]: enabled: true
providers: {"codex-cli": {}, "mistral-vibe": {}, "gemini-cli": {}}`

func load(t *testing.T, providers, routing string) dag.Routing {
	home := t.TempDir()
	t.Setenv("PHAX_HOME", home)
	for name, content := range map[string]string{"providers.cue": providers, "model-routing.cue": routing} {
		if content == "" {
			continue
		}
		if err := os.WriteFile(filepath.Join(home, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	r, err := (&eval.Project{Root: home}).Routing()
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func TestResolve(t *testing.T) {
	fresh, all, strict := load(t, "", ""), load(t, allEnabled, ""), load(t, allEnabled, "allowDowngrade: false")
	custom := load(t, `providers: {
		"claude-code": families: "claude-opus": models: [{id: "claude-opus-5-6", status: "deprecated"}]
		"codex-cli": enabled: true
		mine: {executable: "mine", declared: {}, families: own: models: [{id: "own-1"}]}
	}`, `equivalence: "gpt-5.5": low: {claude: "claude-opus-4-5", effort: "high", relation: "upgrade"}`)
	for _, c := range []struct {
		routing dag.Routing
		// request is the model, the effort, the mode and any priority.
		request, want string
	}{
		{fresh, "sonnet medium secure", "claude-code claude-sonnet-5-6 medium exact"},
		{fresh, "claude-opus ultracode secure", "claude-code claude-opus-5-6 ultracode exact"},
		{fresh, "claude-sonnet-4-6 xhigh secure", "claude-code claude-sonnet-4-6 high equivalent"},
		{fresh, "opus ultra secure", "claude-code claude-opus-5-6 max equivalent"},
		{fresh, "claude-haiku-4-5 low secure", "claude-code claude-haiku-4-5 none equivalent"},
		{fresh, "claude-opus-5-6[1m] low secure", "claude-code claude-opus-5-6[1m] low exact"},
		{fresh, "gpt-5.5 high secure", "claude-code claude-sonnet-4-6 high equivalent"},
		{fresh, "gpt-5.5 xhigh secure", "claude-code claude-opus-4-8 medium equivalent"},
		{fresh, "mistral-medium off secure", "claude-code claude-haiku-4-5-20251001 none equivalent"},
		{fresh, "gemini-2.5-pro high secure", "claude-code claude-opus-5-6 high upgrade"},
		{fresh, "sonnet low secure codex-cli", "skipped codex-cli: it is disabled"},
		{fresh, "claude-opus-7 high secure", "claude-opus-7 high exact; warning model claude-opus-7 is newer"},
		{fresh, "claude-opus-3-1 high secure", `unknown model "claude-opus-3-1"; did you mean claude-opus-`},
		{fresh, "claude-sonet-5-6 high secure", "did you mean claude-sonnet-5-6"},
		{fresh, "llama high secure", "`phax agent models` lists"},
		{fresh, "sonnet hihg secure", `unknown effort "hihg"; did you mean high?`},
		{fresh, "sonnet low secure codex-cl", `unknown provider "codex-cl"; did you mean codex-cli?`},
		{
			all, "claude-sonnet-4-6 high unsafe",
			"mistral-vibe phax-mistral-medium-3.5-high high equivalent\n" +
				"codex-cli gpt-5.5 high equivalent\n" +
				"claude-code claude-sonnet-4-6 high exact",
		},
		{
			all, "claude-sonnet-4-6 high secure",
			"codex-cli gpt-5.5 high equivalent; skipped mistral-vibe: it cannot keep",
		},
		{all, "claude-fable-5 max secure", "codex-cli gpt-5.6-sol max equivalent"},
		{all, "claude-opus-4-8 medium secure", "codex-cli gpt-5.6-terra medium equivalent"},
		{all, "claude-sonnet-5 low secure", "codex-cli gpt-5.6-luna low equivalent"},
		{all, "claude-opus-4-7 low secure", "codex-cli gpt-6.2-sol low upgrade"},
		{all, "gpt-6-luna ultra secure", "codex-cli gpt-6-luna max equivalent"},
		{all, "gpt-7-nova high secure", "codex-cli gpt-7-nova high exact"},
		{all, "gpt-5.5 low isolated", "mistral-vibe phax-mistral-medium-3.5-low low equivalent"},
		{all, "opus high unsafe", "skipped mistral-vibe: it has no equivalent"},
		{
			all, "opus ultracode unsafe",
			"claude-code claude-opus-5-6 ultracode exact; skipped mistral-vibe: effort ultracode",
		},
		{
			all, "sonnet high unsafe",
			"high downgrade; warning phax-mistral-medium-3.5-high on mistral-vibe is a downgrade",
		},
		{all, "sonnet low isolated gemini-cli", "gemini-cli gemini-3.5-flash  fallback\nclaude-code"},
		{
			strict, "sonnet high unsafe",
			"codex-cli gpt-6.1-terra high equivalent; " +
				"skipped mistral-vibe: phax-mistral-medium-3.5-high would be a downgrade",
		},
		{custom, "opus high secure claude-code", "claude-code claude-opus-5-5 high exact"},
		{custom, "claude-opus-5-6 max secure claude-code", "max exact; warning model claude-opus-5-6 is deprecated"},
		{custom, "claude-opus-4-5 high secure", "codex-cli gpt-5.5 low upgrade"},
		{custom, "gpt-5.5 low secure claude-code", "claude-code claude-opus-4-5 high downgrade"},
		{custom, "own high isolated", "mine own-1  exact"},
		{custom, "own high secure", "no provider can run own at effort high"},
	} {
		words := strings.Fields(c.request)
		choice := dag.Choice{Model: words[0], Effort: words[1]}
		routes, err := route.Resolve(c.routing, choice, dag.Mode(words[2]), words[3:])
		var got strings.Builder
		for _, r := range routes {
			fmt.Fprint(&got, r.Provider, " ", r.Model, " ", r.Effort, " ", r.Relationship)
			if r.Warning != "" {
				got.WriteString("; warning " + r.Warning)
			}
			for _, skip := range r.Skipped {
				got.WriteString("; skipped " + skip)
			}
			got.WriteString("\n")
		}
		if err != nil {
			got.WriteString(err.Error())
		}
		if !strings.Contains(got.String(), c.want) {
			t.Errorf("%s:\ngot  %s\nwant %s", c.request, &got, c.want)
		}
	}
}

func TestPriced(t *testing.T) {
	r := load(t, `providers: "codex-cli": {
		enabled: true
		families: "openai-gpt": models: [{id: "gpt-5.5", price: {input: 1, output: 2}}]
	}`, "")
	for _, c := range []struct {
		provider, model string
		priced          bool
	}{
		{dag.Hub, "opus", true},
		{dag.Hub, "claude-sonnet-99", false},
		{dag.Codex, "gpt-5.5", true},
		{dag.Codex, "gpt-6-sol", false},
	} {
		routes, err := route.Resolve(r, dag.Choice{Model: c.model, Effort: "low"}, dag.Secure, []string{c.provider})
		if err != nil || routes[0].Priced != c.priced {
			t.Errorf("%s: got %+v, %v", c.model, routes, err)
		}
	}
}

func TestEveryRequestEndsAtClaudeCode(t *testing.T) {
	r := load(t, allEnabled, "")
	catalog := route.Catalog(r)
	rapid.Check(t, func(t *rapid.T) {
		choice := dag.Choice{
			Model:  rapid.SampledFrom(catalog).Draw(t, "model").ID,
			Effort: rapid.SampledFrom(dag.Efforts()).Draw(t, "effort"),
		}
		mode := rapid.SampledFrom([]dag.Mode{dag.Unsafe, dag.Secure, dag.Isolated}).Draw(t, "mode")
		priority := rapid.SliceOf(rapid.SampledFrom([]string{dag.Codex, dag.Vibe, "gemini-cli"})).Draw(t, "priority")
		routes, err := route.Resolve(r, choice, mode, priority)
		if err != nil || routes[len(routes)-1].Provider != dag.Hub {
			t.Fatalf("got %v, %v", routes, err)
		}
		for _, got := range routes {
			if mode == dag.Secure && !dag.HandsOver(got.Provider, got.CLI) {
				t.Fatalf("%s in secure mode", got.Provider)
			}
			offers := func(e route.Entry) bool {
				hasEffort := len(e.Efforts) == 0 || slices.Contains(e.Efforts, got.Effort)
				return e.Provider == got.Provider && e.ID == got.Model && hasEffort
			}
			if !slices.ContainsFunc(catalog, offers) {
				t.Fatalf("%s does not offer %s at %s", got.Provider, got.Model, got.Effort)
			}
		}
	})
}
