package sandbox

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	"time"

	"phax.dev/phax/eval/dag"
	"phax.dev/phax/exec/fault"
	"phax.dev/phax/exec/proc"
)

const tryTimeout = time.Minute

// Check tries the policy's sandbox. Worktree and Tmp may be empty.
func Check(ctx context.Context, p Policy) error {
	switch p.Security.Mode {
	case dag.Unsafe:
		return nil
	case dag.Secure:
		return p.tryConfine(ctx)
	}
	output, err := p.try(ctx)
	if _, explained := errors.AsType[*fault.Error](err); err == nil || explained || ctx.Err() != nil {
		return err
	}
	return fault.New(fault.Preflight, "isolated mode needs srt, which does not work here: %v", err).
		Showing(output).Then("%s", installSRT())
}

func installSRT() string {
	const npm = "npm install -g @anthropic-ai/sandbox-runtime"
	if runtime.GOOS == "darwin" {
		return npm + " && brew install ripgrep"
	}
	return npm + " && sudo apt-get install bubblewrap socat ripgrep (bubblewrap needs user namespaces, which most containers forbid)"
}

// try runs a confined command that succeeds only if it cannot reach a folder of phax's.
func (p Policy) try(ctx context.Context) (output string, err error) {
	// Preflight leaves no state behind, so this stands in for PHAX_HOME.
	if p.Home, err = os.MkdirTemp("", "phax-check-"); err != nil {
		return "", err
	}
	defer func() { _ = os.RemoveAll(p.Home) }()
	var out proc.Excerpt
	spec, err := p.Command(proc.Spec{
		Argv: []string{"/bin/sh", "-c", `true >"$0/written"; exit 0`, p.Home},
		Dir:  "/", Env: proc.Environ(), Stdout: &out, Stderr: &out, Timeout: tryTimeout,
	})
	if err != nil {
		return "", err
	}
	exit, err := proc.Run(ctx, spec)
	switch {
	case err == nil && exit.Code != 0:
		err = fmt.Errorf("exit status %d", exit.Code)
	case len(existing([]string{p.Home + "/written"})) > 0:
		err = errors.New("a write outside the sandbox was allowed")
	}
	return out.String(), err
}
