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
func (p *process) needs() sandbox.Needs {
	cli := p.launch.CLI
	needs := sandbox.Needs{
		Write: slices.Clone(p.Write), Read: slices.Concat(sandbox.Installation(p.launch.Program), p.Read), Copy: p.Copy,
		Domains: p.domains(), Inherited: p.launch.Env, Env: p.Env, TmpEnv: p.TmpEnv,
		HandsOver: dag.HandsOver(p.launch.Provider, cli), Keeps: p.keeps, Errands: map[string]sandbox.Errand{},
	}
	if len(p.MirrorFiles) > 0 {
		needs.Write = append(needs.Write, p.launch.Mirror)
	}
	if dir := p.launch.StateDir(); dir != "" {
		for _, entry := range cli.StateWrite {
			needs.Write = append(needs.Write, filepath.Join(dir, entry))
		}
		for _, entry := range cli.StateRead {
			needs.Read = append(needs.Read, filepath.Join(dir, entry))
		}
	}
	for name, errand := range p.Errands {
		needs.Errands[name] = sandbox.Errand(errand)
	}
	return needs
}

// keeps reports whether a CLI that shares its sandbox with its commands needs one of the user's variables.
func (p *process) keeps(variable string) bool {
	cli := p.launch.CLI
	isSetting := cli.SettingsEnv.Match(variable) && !eval.Toolchains().SecretEnv.Match(variable)
	named := slices.Concat(cli.KeyEnv, cli.BaseURLEnv, p.Keys, []string{cli.StateEnv})
	return isSetting || slices.Contains(named, variable)
}

// domains returns the hosts of the CLI's service.
func (p *process) domains() []string {
	domains := slices.Concat(p.launch.CLI.Domains, p.Domains)
	gateways, env := slices.Clone(p.Gateways), slices.Concat(p.launch.Env, p.Env)
	for _, name := range p.launch.CLI.BaseURLEnv {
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
