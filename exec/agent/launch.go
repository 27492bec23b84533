package agent

import (
	"cmp"
	"context"
	"crypto/rand"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"phax.dev/phax/eval/dag"
	"phax.dev/phax/exec/fault"
	"phax.dev/phax/exec/git"
	"phax.dev/phax/exec/proc"
	"phax.dev/phax/exec/sandbox"
	"phax.dev/phax/exec/secret"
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
	job    providers.Job
	policy sandbox.Policy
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

func describe(r providers.Route, request providers.Request, policy sandbox.Policy) (*launch, error) {
	if policy.Security.Mode == dag.Secure && !dag.Jails(r.Provider, r.CLI) {
		return nil, fault.New(fault.Preflight, "%s cannot jail the filesystem, as secure mode needs; isolated mode can run it", r.Provider)
	}
	job := hostJob(r, request)
	job.Security, job.Root, job.GitDir = policy.Security, policy.Root, policy.GitDir
	if policy.Security.Mode != dag.Unsafe {
		// Gates may share the system's temporary folders; an agent has its own TMPDIR.
		job.Writable = slices.DeleteFunc(policy.Writable(), func(path string) bool {
			return slices.Contains([]string{"/tmp", "/private/tmp", "/dev/shm"}, path) && !slices.Contains(policy.Security.AllowWrite, path)
		})
		job.Hidden = policy.Hidden()
	}
	job.Files = filepath.Join(policy.Vault(), "agent-"+rand.Text())
	process, err := adapterFor(r).Describe(job)
	if err != nil {
		return nil, fault.New(fault.Preflight, "%s: %v", r.Provider, err)
	}
	return &launch{Process: process, job: job, policy: policy}, nil
}

// locate finds the CLI from the user's checkout, so that no program in a worktree can stand in for it.
func locate(job providers.Job) (string, error) {
	path, err := proc.LookPath(job.CLI.Executable, cmp.Or(job.Root, "."), job.Env)
	if err != nil {
		stop := fault.New(fault.Preflight, "%s needs the program %s, which is not on PATH", job.Provider, job.CLI.Executable)
		return "", stop.Then("%s", cmp.Or(job.CLI.Install, "install it, or set its executable in ~/.phax/providers.cue"))
	}
	return filepath.Abs(path)
}

// spec writes the call's files and returns its process, whose Scratch is set even on an error.
func (l *launch) spec(ctx context.Context, env []string) (proc.Spec, error) {
	program, err := locate(l.job)
	if err != nil {
		return proc.Spec{}, err
	}
	spec := proc.Spec{
		Argv: append([]string{program}, l.Argv[1:]...), Dir: l.job.Dir,
		Env: slices.Concat(l.job.Env, l.Env, env), Stdin: strings.NewReader(l.Stdin),
	}
	if len(l.Files) > 0 {
		spec.Scratch = append(spec.Scratch, l.job.Files)
		if err := l.writeFiles(); err != nil {
			return spec, err
		}
	}
	if l.job.Confined() && l.policy.Tmp != "" {
		spec.Env = append(spec.Env, "TMPDIR="+l.policy.Tmp)
	}
	if len(l.ShortTmp) > 0 {
		dir, err := os.MkdirTemp("/tmp", "phax-")
		if err != nil {
			return spec, err
		}
		spec.Scratch = append(spec.Scratch, dir)
		for _, name := range l.ShortTmp {
			spec.Env = append(spec.Env, name+"="+dir)
		}
	}
	switch {
	case l.job.Security.Mode == dag.Isolated:
		return l.jail(spec)
	case l.RunsGit && l.job.GitDir != "":
		spec.Env, err = git.Guard(ctx, l.job.Root, spec.Env)
	}
	return spec, err
}

func (l *launch) writeFiles() error {
	err := os.MkdirAll(l.job.Files, 0o700)
	for name, content := range l.Files {
		if err == nil {
			err = os.WriteFile(filepath.Join(l.job.Files, name), content, 0o600)
		}
	}
	return err
}

// maskers covers the secrets that the adapter has taken from the CLI's settings.
func (l *launch) maskers() []*secret.Masker {
	if added := without(l.Env, func(name string) bool { return !l.job.Security.Secret(name) }); len(added) > 0 {
		return []*secret.Masker{secret.New(added)}
	}
	return nil
}

// Interactive returns the command that opens a session for a person, and its whole environment.
// It runs under the CLI's own settings and prompts. prompt, if set, is the first message.
func Interactive(r providers.Route, session providers.Session, dir, prompt string) (argv, env []string) {
	job := hostJob(r, providers.Request{Prompt: prompt, Dir: dir, Session: session})
	argv, env = adapterFor(r).Interactive(job)
	return argv, append(job.Env, env...)
}
