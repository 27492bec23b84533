package claude

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"phax.dev/phax/eval/dag"
	"phax.dev/phax/providers"
)

// shellVariable names a program that gets each of Claude Code's commands, as one line.
const shellVariable = "CLAUDE_CODE_SHELL_PREFIX"

// confine hands the agent's commands to the sandbox. Its file tools run inside
// the CLI, so permission rules keep them from the login.
func confine(p *providers.Process, launch providers.Launch, s *callSettings) {
	launch.Env = slices.Concat(launch.Env, p.Env)
	p.Env = append(p.Env, shellVariable+"="+launch.Shell, "DISABLE_AUTOUPDATER=1")
	p.TmpEnv = []string{"CLAUDE_CODE_TMPDIR"}
	if launch.Getenv(launch.CLI.StateEnv) == "" {
		p.Copy = []string{launch.Path("~/.claude.json")}
	}
	p.Read = append(p.Read, launch.FilesNamedBy("NODE_EXTRA_CA_CERTS", "SSL_CERT_FILE", "AWS_CA_BUNDLE")...)
	logins := launch.FilesNamedBy("CLAUDE_CODE_CLIENT_CERT", "CLAUDE_CODE_CLIENT_KEY")
	p.Read = append(p.Read, logins...)
	if c, uses := cloudOf(launch); uses {
		files := launch.FilesNamedBy(c.fileEnv...)
		for _, path := range c.read {
			files = append(files, launch.Path(path))
		}
		for _, path := range c.write {
			p.Write = append(p.Write, launch.Path(path))
		}
		p.Read = append(p.Read, files...)
		p.Domains = c.domains(launch)
		logins = slices.Concat(logins, files, p.Write)
	}
	// The Keychain holds a subscription's login on macOS.
	keychains := launch.Path("~/Library/Keychains")
	p.Write = append(p.Write, keychains)
	s.Permissions.Deny = append(s.Permissions.Deny, guardRules(launch, append(logins, keychains))...)

	// The user's helpers may need anything of theirs, such as a password manager.
	for _, helper := range []*string{&s.APIKeyHelper, &s.AWSAuthRefresh, &s.AWSCredentialExport, &s.GCPAuthRefresh} {
		if *helper != "" {
			errand := providers.Errand{Argv: []string{"/bin/sh", "-c", *helper}, Env: p.Env, Unconfined: true}
			*helper = dag.Quote(launch.Shell) + " " + p.AddErrand(errand)
		}
	}
}

// guardRules deny what the CLI can reach and its commands cannot. Claude Code applies them to a link's target too.
func guardRules(launch providers.Launch, logins []string) []string {
	state := rulePath(launch.StateDir())
	rules := []string{
		"Edit(" + state + "/**)", "Read(~/.claude.json*)", "Read(//proc/**)",
		"Read(" + rulePath(filepath.Dir(launch.Files)) + "/door/**)",
		"Read(" + rulePath(launch.Files) + "/*.json)", "Edit(" + rulePath(filepath.Dir(launch.Files)) + "/**)",
		// The shell that Claude Code starts on the way to a command would load these.
		"Edit(~/.bash*)", "Edit(~/.profile)", "Edit(~/.z*)",
		// Of the sessions, only long outputs of tools can be read, since the agent is sent there for its own.
		"Read(" + state + "/.*)", "Read(" + state + "/projects/**/*.jsonl)", "Read(" + state + "/projects/*/memory/**)",
	}
	entries, _ := os.ReadDir(launch.StateDir())
	names := []string{"backups"}
	for _, entry := range entries {
		if name := entry.Name(); name != "projects" && name[0] != '.' && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	for _, name := range names {
		logins = append(logins, filepath.Join(launch.StateDir(), name))
	}
	for _, path := range logins {
		rules = append(rules, "Read("+rulePath(path)+")", "Edit("+rulePath(path)+")")
	}
	return rules
}

// rulePath writes an absolute path for a permission rule, which reads it as a pattern.
func rulePath(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		path = resolved
	}
	return "/" + escape(wildcards.Replace(path))
}

var wildcards = strings.NewReplacer(`[`, `\[`, `]`, `\]`, `*`, `\*`, `?`, `\?`)
