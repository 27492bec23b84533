package runner

import (
	"bytes"
	"context"
	"encoding/json"
	"time"

	"phax.dev/phax/eval/dag"
	"phax.dev/phax/exec/fault"
	"phax.dev/phax/exec/host/proc"
	"phax.dev/phax/exec/host/sandbox"
)

// Orient puts a person's request to the orient command. It runs confined in the
// user's checkout, which it can read and not write.
func (r *Runner) Orient(ctx context.Context, config dag.Config, request OrientRequest) (reply OrientReply, err error) {
	command, policy := config.Orient, r.Policy(config)
	policy.Worktree = r.repo.Root
	confined, err := sandbox.OpenAtHead(ctx, policy)
	if err != nil {
		return reply, err
	}
	defer confined.Close()
	stdin, _ := json.Marshal(request)
	var stdout boundedBuffer
	var stderr proc.Excerpt
	spec := proc.Spec{
		Argv: command.Argv, Env: command.Env,
		Stdin: bytes.NewReader(stdin), Stdout: &stdout, Stderr: &stderr, Timeout: time.Duration(config.Commands.Timeout),
	}
	failed := func(format string, args ...any) error {
		copies, _ := r.Copies(config.Copy)
		stop := fault.New(fault.Other, "the orient command `%s` "+format, append([]any{command}, args...)...)
		return stop.Showing(r.Masker(copies).String(stderr.String())).Then("phax config, which says where orient.command is set")
	}
	switch exit, err := confined.Run(ctx, spec); {
	case ctx.Err() != nil:
		return reply, ctx.Err()
	case err != nil:
		return reply, failed("could not start: %v", err)
	case exit.Reason == proc.TimedOut:
		return reply, failed("did not finish in %s", config.Commands.Timeout)
	case exit.Code != 0:
		return reply, failed("failed with exit code %d", exit.Code)
	}
	if err := json.Unmarshal(stdout.data, &reply); err != nil {
		return reply, failed("did not answer with JSON rows: %v", err)
	}
	return reply, nil
}
