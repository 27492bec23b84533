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

// longestTitle is GitHub's limit, in characters.
const longestTitle = 256

// checkGH refuses, before anything is pushed, a pull request that could not be opened.
func (b *branch) checkGH() error {
	if _, err := proc.LookPath("gh", b.repo.Root, proc.Environ()); err == nil || !b.config.CreatePullRequest {
		return nil
	}
	const next = "install gh and run gh auth login, or set publish.createPullRequest to false; then phax publish-pr %s"
	return fault.New(fault.Preflight, "a pull request needs GitHub's program gh, which is not on PATH").
		Then(next, b.run.Spec.Name)
}

type pullRequest struct {
	URL  string `json:"url"`
	Body string `json:"body"`
	// FromFork is set for somebody else's branch of the same name.
	FromFork bool `json:"isCrossRepository"`
}

// offer opens a pull request for the branch, or updates the one that is open.
func (b *branch) offer(
	ctx context.Context, masker *secret.Masker, text reviewText,
) (url string, opened bool, err error) {
	open, err := b.openPullRequest(ctx)
	if err != nil {
		return "", false, err
	}
	// A mask is never longer than a secret, so the limit still holds.
	masked := func(limit int) string { return masker.String(text(limit)) }
	if open != nil {
		_, err := b.gh(ctx, withReview(open.Body, masked), "edit", open.URL, "--body-file", "-")
		return open.URL, false, err
	}
	url, err = b.createPullRequest(ctx, b.title(masker), withReview("", masked))
	return url, err == nil, err
}

// openPullRequest returns the branch's, or nil.
func (b *branch) openPullRequest(ctx context.Context) (*pullRequest, error) {
	const fields = "url,body,isCrossRepository"
	out, err := b.gh(ctx, "", "list", "--head", b.run.Spec.Branch(), "--state", "open", "--json", fields)
	if err != nil {
		return nil, err
	}
	var open []pullRequest
	if err := json.Unmarshal([]byte(cmp.Or(out, "[]")), &open); err != nil {
		return nil, b.failed("gh pr list did not answer with a list", out)
	}
	if i := slices.IndexFunc(open, func(pr pullRequest) bool { return !pr.FromFork }); i >= 0 {
		return &open[i], nil
	}
	return nil, nil
}

func (b *branch) title(masker *secret.Masker) string {
	text := masker.String(cmp.Or(b.config.Title, b.run.Spec.Plan.Title, b.run.Spec.Name))
	oneLine := []rune(strings.Join(strings.Fields(text), " "))
	return string(oneLine[:min(len(oneLine), longestTitle)])
}

func (b *branch) createPullRequest(ctx context.Context, title, body string) (url string, err error) {
	args := []string{"--head", b.run.Spec.Branch(), "--title", title, "--body-file", "-"}
	base := cmp.Or(b.config.BaseBranch, b.run.Spec.BaseBranch)
	if base != "" {
		args = append(args, "--base", base)
	}
	out, err := b.gh(ctx, body, "create", args...)
	if err != nil {
		baseMissing := base != "" && b.remote.Refs["refs/heads/"+base] == ""
		if stop, ok := errors.AsType[*fault.Error](err); ok && baseMissing {
			const next = "git push %s %s, since the pull request's base is not there, " +
				"or set publish.baseBranch; then %s"
			stop.Next = fmt.Sprintf(next, dag.Quote(b.remote.String()), dag.Quote(base), stop.Next)
		}
		return "", err
	}
	lastLine := out[strings.LastIndexByte(out, '\n')+1:]
	if !strings.HasPrefix(lastLine, "http") {
		return "", b.failed("gh pr create did not name the pull request", out)
	}
	return lastLine, nil
}

func (b *branch) gh(ctx context.Context, stdin, verb string, args ...string) (string, error) {
	argv := append([]string{"gh", "pr", verb}, args...)
	if repository := b.repository(); repository != "" {
		argv = append(argv, "--repo", repository)
	}
	plainOutput := []string{"GH_PROMPT_DISABLED=1", "GH_FORCE_TTY=", "CLICOLOR_FORCE=", "NO_COLOR=1"}
	var stdout strings.Builder
	var stderr proc.Excerpt
	exit, err := proc.Run(ctx, proc.Spec{
		Argv:    argv,
		Dir:     b.repo.Root,
		Env:     slices.Concat(proc.Environ(), plainOutput),
		Stdin:   strings.NewReader(stdin),
		Stdout:  &stdout,
		Stderr:  &stderr,
		Timeout: 2 * time.Minute,
	})
	if err == nil && exit.Code != 0 {
		err = b.failed("gh pr "+verb+" failed", stderr.String())
	}
	return strings.TrimSpace(stdout.String()), err
}

// repository returns the address that the branch went to, where gh could take another
// remote for it. With only one, gh is left to find it, since it also knows SSH aliases.
func (b *branch) repository() string {
	gitConfig, _ := b.repo.Config()
	address := b.config.Remote
	hasOthers := false
	for _, s := range gitConfig {
		if s.Key == "remote."+b.config.Remote+".url" {
			address = s.Value
		} else if strings.HasPrefix(s.Key, "remote.") && strings.HasSuffix(s.Key, ".url") {
			hasOthers = true
		}
	}
	isOnlyRemote := !hasOthers && address != b.config.Remote
	isLocal := !strings.Contains(address, ":") || strings.HasPrefix(address, "file:")
	if isOnlyRemote || isLocal {
		return ""
	}
	return share.WithoutLogin(address)
}

func (b *branch) failed(what, output string) error {
	return fault.New(fault.Other, "the branch is on the remote, but %s", what).
		Showing(secret.Default().String(output)).
		Then("phax publish-pr %s", b.run.Spec.Name)
}
