package runner

import (
	"bytes"
	"context"
	"encoding/json"
	"os"
	"slices"
	"time"

	"phax.dev/phax/eval/dag"
	"phax.dev/phax/exec/fault"
	"phax.dev/phax/exec/proc"
	"phax.dev/phax/exec/sandbox"
)

// Orient puts a person's request to the orient command. It runs confined in the
// user's checkout, which it can read and not write.
func (r *Runner) Orient(ctx context.Context, config dag.Config, request OrientRequest) (reply OrientReply, err error) {
	tmp, err := os.MkdirTemp("", "phax-orient-")
	if err != nil {
		return reply, err
	}
	defer func() { _ = os.RemoveAll(tmp) }()
	command, policy := config.Orient, r.Policy(config.Security, r.repo.Root, tmp)
	policy.Security.PassEnv = slices.Concat(policy.Security.PassEnv, command.EnvNames())
	if err := sandbox.Check(ctx, policy); err != nil {
		return reply, err
	}
	stdin, _ := json.Marshal(request)
	var stdout boundedBuffer
	var stderr proc.Excerpt
	spec, err := policy.Command(proc.Spec{
		Argv: command.Argv, Dir: r.repo.Root, Env: slices.Concat(proc.Environ(), command.Env),
		Stdin: bytes.NewReader(stdin), Stdout: &stdout, Stderr: &stderr, Timeout: time.Duration(config.Commands.Timeout),
	})
	if err != nil {
		return reply, err
	}
	failed := func(format string, args ...any) error {
		copies, _ := r.Copies(config.Copy)
		stop := fault.New(fault.Other, "the orient command `%s` "+format, append([]any{command}, args...)...)
		return stop.Showing(r.Masker(copies).String(stderr.String())).Then("phax config, which says where orient.command is set")
	}
	switch exit, err := proc.Run(ctx, spec); {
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
