package publish

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"phax.dev/phax/eval/dag"
	"phax.dev/phax/exec/fault"
	"phax.dev/phax/exec/host/proc"
	"phax.dev/phax/exec/host/secret"
	"phax.dev/phax/exec/repo/share"
)

// GitHub's limits, in characters. Bytes, which are counted here, are never fewer.
const (
	longestBody  = 65536
	longestTitle = 256
)

// The review lies between two lines that Markdown does not show, and what people write around them stays.
const (
	begin = "[//]: # (phax: the review starts here)"
	end   = "[//]: # (phax: the review ends here)"
)

// CheckGH refuses, before anything is pushed, a pull request that could not be opened.
func (b Branch) CheckGH() error {
	if _, err := proc.LookPath("gh", b.Repo.Root, proc.Environ()); err != nil && b.Config.CreatePullRequest {
		return fault.New(fault.Preflight, "a pull request needs GitHub's program gh, which is not on PATH").
			Then("install gh and run gh auth login, or set publish.createPullRequest to false; then phax publish-pr %s", b.Run.Spec.Name)
	}
	return nil
}

type pullRequest struct {
	URL  string `json:"url"`
	Body string `json:"body"`
	// FromFork is set for somebody else's branch of the same name.
	FromFork bool `json:"isCrossRepository"`
}

// PullRequest opens one for the branch, or updates the one that is open. review returns its text within a limit.
func (b Branch) PullRequest(ctx context.Context, masker *secret.Masker, review func(limit int) string) (url string, opened bool, err error) {
	spec := b.Run.Spec
	out, err := b.gh(ctx, "", "list", "--head", spec.Branch(), "--state", "open", "--json", "url,body,isCrossRepository")
	if err != nil {
		return "", false, err
	}
	var open []pullRequest
	if err := json.Unmarshal([]byte(cmp.Or(out, "[]")), &open); err != nil {
		return "", false, b.failed("gh pr list did not answer with a list", out)
	}
	masked := func(limit int) string {
		// A mask is never longer than a secret.
		return masker.String(review(limit))
	}
	if i := slices.IndexFunc(open, func(pr pullRequest) bool { return !pr.FromFork }); i >= 0 {
		_, err := b.gh(ctx, withReview(open[i].Body, masked), "edit", open[i].URL, "--body-file", "-")
		return open[i].URL, false, err
	}
	title := []rune(strings.Join(strings.Fields(masker.String(cmp.Or(b.Config.Title, spec.Plan.Title, spec.Name))), " "))
	args := []string{"--head", spec.Branch(), "--title", string(title[:min(len(title), longestTitle)]), "--body-file", "-"}
	base := cmp.Or(b.Config.BaseBranch, spec.BaseBranch)
	if base != "" {
		args = append(args, "--base", base)
	}
	if out, err = b.gh(ctx, withReview("", masked), "create", args...); err != nil {
		if stop, ok := errors.AsType[*fault.Error](err); ok && base != "" && b.Remote.Refs["refs/heads/"+base] == "" {
			stop.Next = fmt.Sprintf("git push %s %s, since the pull request's base is not there, or set publish.baseBranch; then %s", dag.Quote(b.Remote.String()), dag.Quote(base), stop.Next)
		}
		return "", false, err
	}
	if url = out[strings.LastIndexByte(out, '\n')+1:]; !strings.HasPrefix(url, "http") {
		return "", false, b.failed("gh pr create did not name the pull request", out)
	}
	return url, true, nil
}

// withReview returns a body with its review replaced, or added at the end.
func withReview(body string, review func(limit int) string) string {
	before, after := body, ""
	if from, to := strings.Index(body, begin), strings.LastIndex(body, end); from >= 0 && to > from {
		before, after = body[:from], body[to+len(end):]
	}
	if before = strings.TrimSpace(before); before != "" {
		before += "\n\n"
	}
	before, after = before+begin+"\n\n", "\n"+end+cmp.Or(after, "\n")
	return before + review(longestBody-len(before)-len(after)) + after
}

func (b Branch) gh(ctx context.Context, stdin, verb string, args ...string) (string, error) {
	argv := append([]string{"gh", "pr", verb}, args...)
	if repository := b.repository(); repository != "" {
		argv = append(argv, "--repo", repository)
	}
	var stdout strings.Builder
	var stderr proc.Excerpt
	exit, err := proc.Run(ctx, proc.Spec{
		Argv: argv, Dir: b.Repo.Root, Env: slices.Concat(proc.Environ(), []string{"GH_PROMPT_DISABLED=1", "GH_FORCE_TTY=", "CLICOLOR_FORCE=", "NO_COLOR=1"}),
		Stdin: strings.NewReader(stdin), Stdout: &stdout, Stderr: &stderr, Timeout: 2 * time.Minute,
	})
	if err == nil && exit.Code != 0 {
		err = b.failed("gh pr "+verb+" failed", stderr.String())
	}
	return strings.TrimSpace(stdout.String()), err
}

// repository returns the address that the branch went to, where gh could take another
// remote for it. With only one, gh is left to find it, since it also knows SSH aliases.
func (b Branch) repository() string {
	settings, _ := b.Repo.Config()
	address, others := b.Config.Remote, false
	for _, s := range settings {
		if s.Key == "remote."+b.Config.Remote+".url" {
			address = s.Value
		} else if strings.HasPrefix(s.Key, "remote.") && strings.HasSuffix(s.Key, ".url") {
			others = true
		}
	}
	if !others && address != b.Config.Remote || !strings.Contains(address, ":") || strings.HasPrefix(address, "file:") {
		return ""
	}
	return share.WithoutLogin(address)
}

func (b Branch) failed(what, output string) error {
	return fault.New(fault.Other, "the branch is on the remote, but %s", what).Showing(secret.Default().String(output)).Then("phax publish-pr %s", b.Run.Spec.Name)
}
