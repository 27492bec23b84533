package claude

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"phax.dev/phax/eval/dag"
	"phax.dev/phax/providers"
)

type reader struct {
	*providers.Stream
	launch  providers.Launch
	session string
	// result is the last result event.
	result gjson.Result
	// apiError is the class of the last API failure.
	apiError string
	limited  bool
	resetsAt time.Time
}

func (r *reader) Read(line []byte) (providers.Update, bool) {
	record, update := r.Decode(line)
	switch record.Type {
	case "assistant":
		r.apiError = gjson.GetBytes(line, "error").String()
		r.limited = r.limited || gjson.GetBytes(line, "api_error").String() == "usage_limit_reached"
	case "user":
		result := gjson.GetBytes(line, "tool_use_result")
		update.RanCommand = result.Get("stdout").Exists() || strings.HasPrefix(result.Str, "Error: Exit code")
	case "rate_limit_event": // These come on successful calls too.
		info := gjson.GetBytes(line, "rate_limit_info")
		r.limited = info.Get("status").String() == "rejected"
		r.resetsAt = time.Time{}
		if epoch := info.Get("resetsAt").Int(); r.limited && epoch > 0 {
			r.resetsAt = time.Unix(epoch, 0)
		}
	case "result":
		r.result = gjson.ParseBytes(line)
	}
	return update, record.Type == "result"
}

func (r *reader) End(exitCode int, stderr string) providers.Outcome {
	out := providers.Outcome{Message: r.result.Get("result").String(), Usage: r.Usage(), Denials: r.denials()}
	out.Session = providers.Session{ID: cmp.Or(r.Session(), r.session), Counted: r.launch.Session.Counted}
	if !r.result.Exists() {
		out.Failure = providers.NoResult(exitCode, stderr)
		if r.launch.Session.ID != "" && strings.Contains(stderr, noConversation) {
			out.Failure.Kind = providers.NoSession
		}
		return out
	}
	if !r.result.Get("model_usage_since_last_result").Exists() {
		out.Usage = r.ownShare(out.Usage)
	}
	out.Session.Counted = out.Session.Counted.Plus(out.Usage)
	guessed := r.result.Get(`model_usage_since_last_result.@values.#(costBasis=="unknown")`).Exists()
	if guessed && r.launch.Price != (dag.Price{}) {
		out.Usage = out.Usage.At(r.launch.Price)
	}
	if structured := r.result.Get("structured_output"); structured.Type != gjson.Null {
		out.Message = structured.Raw
	}
	if r.result.Get("is_error").Bool() || strings.HasPrefix(r.result.Get("subtype").String(), "error") {
		out.Message, out.Failure = "", r.failure()
	} else {
		out.Failure = providers.Finished(exitCode, stderr, out.Message)
	}
	return out
}

func (r *reader) denials() (all providers.Denials) {
	for _, denial := range r.result.Get("permission_denials").Array() {
		tool, input := denial.Get("tool_name").String(), denial.Get("tool_input")
		target := cmp.Or(input.Get("command").String(), input.Get("file_path").String(), input.Get("path").String())
		one := providers.Denials{Tools: 1, First: tool + " " + target}
		if tool == "Bash" && r.launch.Security.ListsCommands() {
			one = providers.Denials{Commands: 1, First: input.Get("command").String()}
		}
		one.First, _, _ = strings.Cut(fmt.Sprintf("%.100s", one.First), "\n")
		all = all.Plus(one)
	}
	return all
}

// ownShare serves older versions, which report only totals. Some of them add these up over
// resumes and some do not: a total that has not grown by a call that used tokens is the call's own.
func (r *reader) ownShare(total providers.Usage) providers.Usage {
	counted := r.launch.Session.Counted
	idle := r.result.Get("usage").Exists() && r.result.Get("usage.output_tokens").Int() == 0
	switch {
	case total.CostUSD <= counted.CostUSD && !idle:
		return total
	case r.result.Get("modelUsage").Exists():
		return total.Since(counted)
	}
	total.CostUSD = max(0, total.CostUSD-counted.CostUSD)
	return total
}

// noConversation is all that tells of an unknown session, and comes from the CLI itself.
const noConversation = "No conversation found"

func (r *reader) failure() *providers.Failure {
	reason := r.result.Get("terminal_reason").String()
	status := int(r.result.Get("api_error_status").Int())
	subtype := r.result.Get("subtype").String()
	resumed := r.launch.Session.ID != ""
	cause := r.result.Get("errors.0").String()
	message := cmp.Or(r.result.Get("result").String(), cause, reason, subtype, "the CLI reported an error")
	f := &providers.Failure{Kind: providers.Fatal, Message: message}
	switch {
	case subtype == "error_max_budget_usd":
		f.Kind = providers.OverBudget
	case resumed && (reason == "prompt_too_long" || strings.HasPrefix(cause, noConversation)):
		f.Kind = providers.NoSession
	case strings.HasPrefix(subtype, "error"):
	case r.limited && (status == 429 || status == 0):
		f.Kind, f.ResetsAt = providers.UsageLimit, r.resetsAt
	case r.apiError == "billing_error":
		f.Kind = providers.UsageLimit
	case r.apiError == "authentication_failed":
		f.Kind = providers.Login
	case r.apiError == "server_error" || r.apiError == "overloaded" || r.apiError == "rate_limit":
		f.Kind = providers.Passing
	default:
		f.Kind = providers.StatusKind(status)
	}
	return f
}
