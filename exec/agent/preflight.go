package agent

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"phax.dev/phax/exec/fault"
	"phax.dev/phax/exec/host/proc"
	"phax.dev/phax/exec/host/sandbox"
	"phax.dev/phax/providers"
)

const probeTimeout = 30 * time.Second

// Preflight checks that a route can run under a policy on this machine, and returns the
// login that pays. It tries the sandbox, and calls no model.
func Preflight(ctx context.Context, r providers.Route, policy sandbox.Policy) (providers.Account, error) {
	p, err := describe(r, providers.Request{}, policy, nil)
	if err != nil {
		return providers.Account{}, err
	}
	if _, err := sandbox.Check(ctx, policy); err != nil || len(p.Probe) == 0 {
		return p.Login, err
	}
	if output, err := probe(ctx, proc.Spec{Argv: p.Probe, Dir: "/", Env: p.launch.Env}); err != nil {
		const tooOld = "this version of %s cannot pass its commands to the sandbox: %v"
		stop := fault.New(fault.Preflight, tooOld, r.Provider, err).
			Showing(output).
			Then("%s", cmp.Or(r.CLI.Install, "update it"))
		return providers.Account{}, cmp.Or(ctx.Err(), error(stop))
	}
	return p.Login, nil
}

// Version returns what a provider's CLI prints for --version.
func Version(ctx context.Context, r providers.Route) (string, error) {
	launch := hostLaunch(r, providers.Request{})
	program, err := locate(launch)
	if err != nil {
		return "", err
	}
	output, err := probe(ctx, proc.Spec{Argv: []string{program, "--version"}, Dir: "/", Env: launch.Env})
	if err != nil {
		return "", fmt.Errorf("%s --version: %w", launch.CLI.Executable, err)
	}
	version, _, _ := strings.Cut(strings.TrimSpace(output), "\n")
	return version, nil
}

// probe runs a quick command, and returns its stdout or, if it fails, its stderr.
func probe(ctx context.Context, spec proc.Spec) (string, error) {
	var stdout, stderr proc.Excerpt
	spec.Stdout, spec.Stderr, spec.Timeout = &stdout, &stderr, probeTimeout
	exit, err := proc.Run(ctx, spec)
	if err == nil && exit.Code != 0 {
		return cmp.Or(stderr.String(), stdout.String()), fmt.Errorf("exit code %d", exit.Code)
	}
	return stdout.String(), err
}
