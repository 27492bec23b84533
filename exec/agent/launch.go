package agent

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"phax.dev/phax/eval"
	"phax.dev/phax/eval/dag"
	"phax.dev/phax/exec/fault"
	"phax.dev/phax/exec/host/proc"
	"phax.dev/phax/exec/host/sandbox"
	"phax.dev/phax/exec/host/secret"
	"phax.dev/phax/providers"
	"phax.dev/phax/providers/claude"
	"phax.dev/phax/providers/codex"
	"phax.dev/phax/providers/declared"
	"phax.dev/phax/providers/vibe"
)

var adapters = map[string]providers.Adapter{
	dag.Hub:   claude.Adapter{},
	dag.Codex: codex.Adapter{},
	dag.Vibe:  vibe.Adapter{},
}

func adapterFor(r providers.Route) providers.Adapter {
	if r.CLI.Declared != nil {
		return declared.Adapter{}
	}
	return adapters[r.Provider]
}

// process is a launch that an adapter has described.
type process struct {
	providers.Process
	launch providers.Launch
}

// hostLaunch is a launch with what does not depend on a security policy.
func hostLaunch(r providers.Route, request providers.Request) providers.Launch {
	home, _ := os.UserHomeDir()
	launch := providers.Launch{Route: r, Request: request, Home: home, Superuser: os.Geteuid() == 0}
	launch.Env = without(proc.Environ(), func(name string) bool { return slices.Contains(overruling, name) })
	if strings.HasPrefix(r.CLI.Executable, "~/") {
		launch.CLI.Executable = launch.Path(r.CLI.Executable)
	}
	return launch
}

// describe asks the adapter for a call in a sandbox, or with none for what such a call would be.
func describe(
	r providers.Route, request providers.Request, policy sandbox.Policy, in *sandbox.Sandbox,
) (*process, error) {
	if policy.Security.Mode == dag.Secure && !dag.HandsOver(r.Provider, r.CLI) {
		return nil, fault.New(fault.Preflight, "%s %s", r.Provider, dag.SharesItsLogin)
	}
	launch := hostLaunch(r, request)
	launch.Security = policy.Security
	launch.Root = policy.Root
	launch.Worktree = policy.Worktree
	launch.Dir = policy.Root
	launch.Mirror = filepath.Join(policy.Vault(), r.Provider+"-"+digest(launch.StateDir()))
	launch.Tracks = func(path string) bool { return tracks(policy, path) }
	if in != nil {
		launch.Dir = in.Dir()
		launch.Files = in.Files()
		launch.Shell = in.Shell()
	}
	var err error
	launch.Program, err = locate(launch)
	if err != nil {
		return nil, err
	}
	described, err := adapterFor(r).Describe(launch)
	if err != nil {
		return nil, fault.New(fault.Preflight, "%s: %v", r.Provider, err)
	}
	return &process{Process: described, launch: launch}, nil
}

func tracks(policy sandbox.Policy, path string) bool {
	if policy.Repo == nil {
		return false
	}
	object, err := policy.Repo.Read("HEAD:" + path)
	return err != nil || object.ID != ""
}

// locate finds the CLI from the user's checkout, so that no program in a worktree can stand in for it.
func locate(launch providers.Launch) (string, error) {
	path, err := proc.LookPath(launch.CLI.Executable, cmp.Or(launch.Root, "."), launch.Env)
	if err != nil {
		const missing = "%s needs the program %s, which is not on PATH"
		install := cmp.Or(launch.CLI.Install, "install it, or set its executable in ~/.phax/providers.cue")
		return "", fault.New(fault.Preflight, missing, launch.Provider, launch.CLI.Executable).Then("%s", install)
	}
	return filepath.Abs(path)
}

// admit writes the call's files, and has the sandbox prepare for the CLI. own are variables for it and its commands.
func (p *process) admit(in *sandbox.Sandbox, own []string) (*sandbox.Session, error) {
	err := errors.Join(proc.RemoveAll(p.launch.Files), writeFolder(p.launch.Files, p.Files, p.Links))
	for _, name := range p.Folders {
		err = errors.Join(err, os.MkdirAll(filepath.Join(p.launch.Files, name), 0o700))
	}
	if err == nil && p.launch.Confined() {
		err = p.makeState()
	}
	if err != nil {
		return nil, err
	}
	return in.Admit(p.needs(), own)
}

// maskers covers the secrets that the adapter has taken from the CLI's settings.
func (p *process) maskers() []*secret.Masker {
	isPlain := func(name string) bool { return !eval.Toolchains().SecretEnv.Match(name) }
	if added := without(p.Env, isPlain); len(added) > 0 {
		return []*secret.Masker{secret.New(added)}
	}
	return nil
}

// Interactive returns the command that opens a session for a person in dir, a worktree of the checkout at root, and
// its whole environment. It runs under the CLI's own settings and prompts. prompt, if set, is the first message.
func Interactive(r providers.Route, session providers.Session, root, dir, prompt string) (argv, env []string) {
	launch := hostLaunch(r, providers.Request{Prompt: prompt, Session: session})
	launch.Root = root
	launch.Dir = dir
	argv, env = adapterFor(r).Interactive(launch)
	return argv, append(launch.Env, env...)
}
