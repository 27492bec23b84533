package agent

import (
	"context"
	"strings"

	"phax.dev/phax/eval/dag"
	"phax.dev/phax/exec/fault"
	"phax.dev/phax/exec/host/proc"
	"phax.dev/phax/providers"
)

// loginQuestions says how to ask a CLI for its stored login, and what it answers if it has none.
var loginQuestions = map[string]struct {
	ask        []string
	no, signIn string
}{
	dag.Hub:   {[]string{"auth", "status"}, `"loggedIn": false`, "auth login"},
	dag.Codex: {[]string{"login", "status"}, "Not logged in", "login"},
}

// CheckLogin fails if a CLI would use its stored login and says that it has none. login is
// what Preflight returned. Whether the service accepts a login is not checked.
func CheckLogin(ctx context.Context, r providers.Route, login providers.Account) error {
	launch := hostLaunch(r, providers.Request{})
	question, known := loginQuestions[r.Provider]
	if !known || r.CLI.Declared != nil || login.Kind != providers.StoredLogin {
		return nil
	}
	program, err := locate(launch)
	if err != nil {
		return err
	}
	answer, _ := probe(ctx, proc.Spec{Argv: append([]string{program}, question.ask...), Dir: "/", Env: launch.Env})
	if strings.Contains(answer, question.no) {
		return fault.New(fault.Preflight, "%s is not logged in", r.Provider).
			Then("%s %s", dag.Quote(launch.CLI.Executable), question.signIn)
	}
	return ctx.Err()
}
