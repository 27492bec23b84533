package agent

import (
	"cmp"
	"net"
	"net/url"
	"path/filepath"
	"slices"

	"phax.dev/phax/eval"
	"phax.dev/phax/eval/dag"
	"phax.dev/phax/exec/host/proc"
	"phax.dev/phax/exec/host/sandbox"
)

// needs returns what the CLI must have besides what its commands do.
func (l *launch) needs() sandbox.Needs {
	cli := l.job.CLI
	needs := sandbox.Needs{
		Write: slices.Clone(l.Write), Read: slices.Concat(sandbox.Installation(l.job.Program), l.Read), Copy: l.Copy,
		Domains: l.domains(), Inherited: l.job.Env, Env: l.Env, TmpEnv: l.TmpEnv,
		HandsOver: dag.HandsOver(l.job.Provider, cli), Keeps: l.keeps, Errands: map[string]sandbox.Errand{},
	}
	if len(l.MirrorFiles) > 0 {
		needs.Write = append(needs.Write, l.job.Mirror)
	}
	if dir := l.job.StateDir(); dir != "" {
		for _, entry := range cli.StateWrite {
			needs.Write = append(needs.Write, filepath.Join(dir, entry))
		}
		for _, entry := range cli.StateRead {
			needs.Read = append(needs.Read, filepath.Join(dir, entry))
		}
	}
	for name, errand := range l.Errands {
		needs.Errands[name] = sandbox.Errand(errand)
	}
	return needs
}

// keeps reports whether a CLI that shares its sandbox with its commands needs one of the user's variables.
func (l *launch) keeps(variable string) bool {
	cli := l.job.CLI
	isSetting := cli.SettingsEnv.Match(variable) && !eval.Toolchains().SecretEnv.Match(variable)
	named := slices.Concat(cli.KeyEnv, cli.BaseURLEnv, l.Keys, []string{cli.StateEnv})
	return isSetting || slices.Contains(named, variable)
}

// domains returns the hosts of the CLI's service.
func (l *launch) domains() []string {
	domains := slices.Concat(l.job.CLI.Domains, l.Domains)
	gateways, env := slices.Clone(l.Gateways), slices.Concat(l.job.Env, l.Env)
	for _, name := range l.job.CLI.BaseURLEnv {
		gateways = append(gateways, proc.Getenv(env, name))
	}
	for _, gateway := range gateways {
		// With its port, a gateway on this machine opens no other service here.
		if u, err := url.Parse(gateway); err == nil && u.Host != "" {
			port := "443"
			if u.Scheme == "http" {
				port = "80"
			}
			domains = append(domains, net.JoinHostPort(u.Hostname(), cmp.Or(u.Port(), port)))
		}
	}
	return domains
}
