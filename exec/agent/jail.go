package agent

import (
	"cmp"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"phax.dev/phax/exec/proc"
	"phax.dev/phax/exec/sandbox"
	"phax.dev/phax/providers"
)

// jail puts the whole CLI in the isolated sandbox, with its own login and no other secret.
func (l *launch) jail(spec proc.Spec) (proc.Spec, error) {
	spec.Env = without(spec.Env, func(name string) bool {
		return l.job.Security.Secret(name) && !slices.Contains(l.job.CLI.KeyEnv, name) && !slices.Contains(l.Keys, name)
	})
	for _, entry := range l.job.CLI.StateWrite {
		if dir := l.job.StateDir(); dir != "" && strings.HasSuffix(entry, "/") {
			if err := os.MkdirAll(filepath.Join(dir, entry), 0o700); err != nil {
				return spec, err
			}
		}
	}
	policy, needs := l.policy, l.needs()
	if l.job.Access != providers.ReadWrite {
		policy.Worktree, policy.Security.AllowWrite, needs.Read = "", nil, append(needs.Read, l.job.Dir)
	}
	return policy.Jail(spec, needs)
}

func (l *launch) needs() sandbox.Needs {
	cli := l.job.CLI
	needs := sandbox.Needs{Domains: slices.Clone(cli.Domains)}
	if len(l.Files) > 0 {
		needs.Read = []string{l.job.Files}
	}
	if dir := l.job.StateDir(); dir != "" {
		for _, entry := range cli.StateRead {
			needs.Read = append(needs.Read, filepath.Join(dir, entry))
		}
		// On Linux the rest of the folder is empty, and what is written there ends with the call.
		if runtime.GOOS != "linux" {
			needs.Write, needs.ReadOnly = []string{dir}, needs.Read
		}
		for _, entry := range cli.StateWrite {
			needs.Write = append(needs.Write, filepath.Join(dir, entry))
		}
	}
	gateways, env := slices.Clone(l.Gateways), slices.Concat(l.job.Env, l.Env)
	for _, name := range cli.BaseURLEnv {
		gateways = append(gateways, proc.Getenv(env, name))
	}
	for _, gateway := range gateways {
		// With its port, a gateway on this machine opens no other service here.
		if u, err := url.Parse(gateway); err == nil && u.Host != "" {
			port := cmp.Or(u.Port(), map[string]string{"http": "80", "https": "443"}[u.Scheme])
			needs.Domains = append(needs.Domains, net.JoinHostPort(u.Hostname(), port))
		}
	}
	return needs
}

func (l *launch) reportJail(e *Enforcement) {
	needs, commands := l.needs(), l.policy.Enforced()
	e.Sandbox, e.Hidden = commands.Sandbox, commands.Hidden
	e.Writable, e.Domains = slices.Concat(e.Writable, needs.Write), slices.Concat(e.Domains, needs.Domains)
	e.Gaps = append(e.Gaps, "commands share the CLI's sandbox: they can read its login and its stored sessions, and reach its service")
}
