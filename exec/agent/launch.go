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

// launch is a call that an adapter has described.
type launch struct {
	providers.Process
	job providers.Job
}

// hostJob is a job with what does not depend on a security policy.
func hostJob(r providers.Route, request providers.Request) providers.Job {
	home, _ := os.UserHomeDir()
	job := providers.Job{Route: r, Request: request, Home: home, Superuser: os.Geteuid() == 0}
	job.Env = without(proc.Environ(), func(name string) bool { return slices.Contains(overruling, name) })
	if strings.HasPrefix(r.CLI.Executable, "~/") {
		job.CLI.Executable = job.Path(r.CLI.Executable)
	}
	return job
}

// describe asks the adapter for a call in a sandbox, or with none for what such a call would be.
func describe(
	r providers.Route, request providers.Request, policy sandbox.Policy, in *sandbox.Sandbox,
) (*launch, error) {
	if policy.Security.Mode == dag.Secure && !dag.HandsOver(r.Provider, r.CLI) {
		return nil, fault.New(fault.Preflight, "%s %s", r.Provider, dag.SharesItsLogin)
	}
	job := hostJob(r, request)
	job.Security = policy.Security
	job.Root = policy.Root
	job.Worktree = policy.Worktree
	job.Dir = policy.Root
	job.Mirror = filepath.Join(policy.Vault(), r.Provider+"-"+digest(job.StateDir()))
	job.Tracks = func(path string) bool { return tracks(policy, path) }
	if in != nil {
		job.Dir = in.Dir()
		job.Files = in.Files()
		job.Shell = in.Shell()
	}
	var err error
	job.Program, err = locate(job)
	if err != nil {
		return nil, err
	}
	process, err := adapterFor(r).Describe(job)
	if err != nil {
		return nil, fault.New(fault.Preflight, "%s: %v", r.Provider, err)
	}
	return &launch{Process: process, job: job}, nil
}

func tracks(policy sandbox.Policy, path string) bool {
	if policy.Repo == nil {
		return false
	}
	object, err := policy.Repo.Read("HEAD:" + path)
	return err != nil || object.ID != ""
}

// locate finds the CLI from the user's checkout, so that no program in a worktree can stand in for it.
func locate(job providers.Job) (string, error) {
	path, err := proc.LookPath(job.CLI.Executable, cmp.Or(job.Root, "."), job.Env)
	if err != nil {
		const missing = "%s needs the program %s, which is not on PATH"
		install := cmp.Or(job.CLI.Install, "install it, or set its executable in ~/.phax/providers.cue")
		return "", fault.New(fault.Preflight, missing, job.Provider, job.CLI.Executable).Then("%s", install)
	}
	return filepath.Abs(path)
}

// admit writes the call's files, and has the sandbox prepare for the CLI. own are variables for it and its commands.
func (l *launch) admit(in *sandbox.Sandbox, own []string) (*sandbox.Session, error) {
	err := errors.Join(proc.RemoveAll(l.job.Files), writeFolder(l.job.Files, l.Files, l.Links))
	for _, name := range l.Folders {
		err = errors.Join(err, os.MkdirAll(filepath.Join(l.job.Files, name), 0o700))
	}
	if err == nil && l.job.Confined() {
		err = l.makeState()
	}
	if err != nil {
		return nil, err
	}
	return in.Admit(l.needs(), own)
}

// maskers covers the secrets that the adapter has taken from the CLI's settings.
func (l *launch) maskers() []*secret.Masker {
	isPlain := func(name string) bool { return !eval.Toolchains().SecretEnv.Match(name) }
	if added := without(l.Env, isPlain); len(added) > 0 {
		return []*secret.Masker{secret.New(added)}
	}
	return nil
}

// Interactive returns the command that opens a session for a person in dir, a worktree of the checkout at root, and
// its whole environment. It runs under the CLI's own settings and prompts. prompt, if set, is the first message.
func Interactive(r providers.Route, session providers.Session, root, dir, prompt string) (argv, env []string) {
	job := hostJob(r, providers.Request{Prompt: prompt, Session: session})
	job.Root = root
	job.Dir = dir
	argv, env = adapterFor(r).Interactive(job)
	return argv, append(job.Env, env...)
}
