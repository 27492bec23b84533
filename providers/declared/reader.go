package declared

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"phax.dev/phax/eval/dag"
	"phax.dev/phax/providers"
	"phax.dev/phax/providers/transcript"
)

// maxMessage bounds the last message. Of a longer one, the end is kept.
const maxMessage = 1 << 20

type reader struct {
	launch  providers.Launch
	session string
	message []byte
	usage   providers.Usage
	// failure is the error that the CLI reported.
	failure string
	done    bool
}

func (r *reader) Read(line []byte) (providers.Update, bool) {
	var update providers.Update
	rules := r.launch.CLI.Declared.Events
	if len(rules) == 0 {
		r.say(string(line) + "\n")
		update.Activity = transcript.Step{Text: string(line)}.Summary()
	} else if gjson.ValidBytes(line) {
		event := gjson.ParseBytes(line)
		for _, rule := range rules {
			if matches(rule, event) {
				r.apply(rule, event, &update)
			}
		}
	}
	return update, r.done || r.failure != ""
}

func (r *reader) Skip() { r.message = r.message[:0] }

func matches(rule dag.EventRule, event gjson.Result) bool {
	for path, want := range rule.When {
		if event.Get(path).String() != want {
			return false
		}
	}
	return true
}

func (r *reader) apply(rule dag.EventRule, event gjson.Result, update *providers.Update) {
	get := func(path string) gjson.Result {
		if path == "" {
			return gjson.Result{}
		}
		return event.Get(path)
	}
	if id := get(rule.Session).String(); id != "" {
		r.session, update.Session = id, id
	}
	if rule.Message != "" || rule.Tool != "" {
		r.message = r.message[:0]
	}
	r.say(get(rule.Message).String() + get(rule.Text).String())
	used := providers.Usage{
		Input:     get(rule.Input).Int(),
		Output:    get(rule.Output).Int(),
		CacheRead: get(rule.CacheRead).Int(),
	}
	if rule.Total != "" {
		used.Output = max(0, get(rule.Total).Int()-used.Input-used.CacheRead)
	}
	used = used.At(r.launch.Price)
	if rule.CostUSD != "" {
		used.CostUSD = get(rule.CostUSD).Float()
	}
	r.usage = r.usage.Plus(used)
	if rule.Tool != "" {
		update.Activity = transcript.Step{Text: get(rule.Tool).String()}.Summary()
		update.CostUSD = r.usage.CostUSD
	}
	if rule.Error != "" {
		r.failure = cmp.Or(get(rule.Error).String(), "the CLI reported an error")
	}
	r.done = r.done || rule.Done
}

func (r *reader) say(text string) {
	r.message = append(r.message, text[max(0, len(text)-maxMessage):]...)
	if len(r.message) > 2*maxMessage {
		r.message = slices.Delete(r.message, 0, len(r.message)-maxMessage)
	}
}

func (r *reader) End(exitCode int, stderr string) providers.Outcome {
	d := r.launch.CLI.Declared
	out := providers.Outcome{Message: strings.TrimSpace(strings.ToValidUTF8(string(r.message), "")), Usage: r.usage}
	if len(d.Resume) > 0 {
		out.Session.ID = r.session
	}
	switch {
	case r.failure != "":
		out.Failure = &providers.Failure{Kind: providers.Fatal, Message: r.failure}
	case !r.done && slices.ContainsFunc(d.Events, func(rule dag.EventRule) bool { return rule.Done }):
		out.Failure = providers.NoResult(exitCode, stderr)
	default:
		out.Failure = providers.Finished(exitCode, stderr, out.Message)
	}
	if out.Failure == nil {
		return out
	}
	for _, rule := range d.Failures {
		kind := providers.FailureKind(rule.Kind)
		fitsExit := len(rule.Exit) == 0 || slices.Contains(rule.Exit, exitCode)
		fitsText := strings.Contains(cmp.Or(r.failure, stderr), rule.Contains)
		isPossible := kind != providers.NoSession || r.launch.Session.ID != ""
		if fitsExit && fitsText && isPossible {
			out.Failure.Kind = kind
			break
		}
	}
	return out
}
