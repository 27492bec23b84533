package claude

import (
	"encoding/json"
	"maps"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"phax.dev/phax/eval/dag"
	"phax.dev/phax/providers"
)

// callSettings are the only settings that a restricted run reads.
type callSettings struct {
	account
	DisableAllHooks bool        `json:"disableAllHooks"`
	Permissions     permissions `json:"permissions"`
	Sandbox         sandbox     `json:"sandbox"`
}

// sandbox wraps each Bash command.
type sandbox struct {
	Enabled           bool `json:"enabled"`
	FailIfUnavailable bool `json:"failIfUnavailable"`
	// These two stay false: the first is a way out, the second voids the allowlist.
	AllowUnsandboxed bool `json:"allowUnsandboxedCommands"`
	AutoAllowBash    bool `json:"autoAllowBashIfSandboxed"`
	Filesystem       struct {
		AllowWrite []string `json:"allowWrite,omitempty"`
		DenyWrite  []string `json:"denyWrite,omitempty"`
		AllowRead  []string `json:"allowRead,omitempty"`
		DenyRead   []string `json:"denyRead,omitempty"`
	} `json:"filesystem,omitzero"`
	Network struct {
		AllowedDomains  []string `json:"allowedDomains"`
		StrictAllowlist bool     `json:"strictAllowlist"`
	} `json:"network,omitzero"`
	Credentials struct {
		EnvVars []deniedVariable `json:"envVars"`
	} `json:"credentials,omitzero"`
}

type deniedVariable struct {
	Name string `json:"name"`
	Mode string `json:"mode"`
}

var tools = [...]string{
	providers.ReadWrite: "Bash,Read,Edit,Write,Glob,Grep",
	providers.ReadOnly:  "Read,Glob,Grep",
	providers.NoTools:   "",
}

// restrict leaves the agent its worktree, the allowlist, and the MCP servers that the mode admits.
func restrict(p *providers.Process, job providers.Job, user settings) error {
	p.Argv = append(p.Argv, "--restricted", "--strict-mcp-config", "--disable-slash-commands",
		"--permission-mode", "dontAsk", "--tools", tools[job.Access])
	p.Limits = providers.Limits{CommandsEnforced: true, MCPEnforced: true, HooksOff: true, WebOff: true}
	s := callSettings{account: user.account, DisableAllHooks: true, Permissions: user.Permissions}
	if job.Access != providers.NoTools {
		// A restricted run drops CLAUDE.md, but still loads it, imports and all, from an added folder.
		p.Argv = append(p.Argv, "--add-dir", job.Dir)
		for _, dir := range readFolders(job) {
			p.Argv = append(p.Argv, "--add-dir", dir)
		}
		p.Env = append(p.Env, "CLAUDE_CODE_ADDITIONAL_DIRECTORIES_CLAUDE_MD=1")
	}
	if job.Access == providers.ReadWrite {
		p.Limits.Commands = job.Allowlist()
		p.Argv = append(p.Argv, "--append-system-prompt", allowlistNote(p.Limits.Commands))
		s.Permissions.Allow = append(s.Permissions.Allow, "Edit(./**)")
		for _, command := range p.Limits.Commands {
			s.Permissions.Allow = append(s.Permissions.Allow, "Bash("+escape(command)+":*)")
		}
		for _, dir := range writeFolders(job) {
			p.Argv = append(p.Argv, "--add-dir", dir)
			s.Permissions.Allow = append(s.Permissions.Allow, "Edit(/"+escape(dir)+"/**)")
		}
		if job.Security.Mode == dag.Secure {
			s.Sandbox = confine(p, job)
		}
	}
	if err := addServers(p, job, &s); err != nil {
		return err
	}
	text, err := json.Marshal(s)
	value := string(text)
	if s.hasCommands() {
		value, p.Files["settings.json"] = filepath.Join(job.Files, "settings.json"), text
	}
	p.Argv = append(p.Argv, "--settings", value)
	return err
}

// confine turns on Claude Code's sandbox. In isolated mode the whole CLI is inside one already.
func confine(p *providers.Process, job providers.Job) sandbox {
	s := sandbox{Enabled: true, FailIfUnavailable: true}
	s.Filesystem.AllowWrite = job.Writable
	s.Filesystem.DenyWrite = readFolders(job)
	if job.GitDir != "" {
		s.Filesystem.DenyWrite = append(s.Filesystem.DenyWrite, job.GitDir)
	}
	s.Filesystem.DenyRead = append(slices.Clone(job.Hidden), job.Files)
	s.Filesystem.AllowRead = []string{filepath.Join(job.StateDir(), "local")} // where Claude Code may be installed
	for _, path := range resolved(job, job.Security.AllowRead) {
		if !holdsAny(path, job.Hidden) {
			s.Filesystem.AllowRead = append(s.Filesystem.AllowRead, path)
		}
	}
	s.Network.AllowedDomains, s.Network.StrictAllowlist = append([]string{}, job.Security.Network.AllowDomains...), true
	if job.Security.Network.Profile == dag.Open {
		s.Network.AllowedDomains = []string{"*"}
	}
	for _, name := range job.SecretEnv(p.Env) {
		s.Credentials.EnvVars = append(s.Credentials.EnvVars, deniedVariable{name, "deny"})
	}
	// On a long path the sandbox's sockets fail, and with them every command.
	p.ShortTmp = []string{"TMPDIR", "CLAUDE_CODE_TMPDIR"}
	if runtime.GOOS == "linux" {
		p.Helpers = []string{"bwrap", "socat"}
		p.Probe = []string{"bwrap", "--unshare-user", "--unshare-net", "--unshare-pid", "--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc", "true"}
	}
	return s
}

func addServers(p *providers.Process, job providers.Job, s *callSettings) error {
	servers, err := job.MCPServers(func() (map[string]providers.MCPServer, error) { return ownServers(job) })
	if len(servers) == 0 {
		return err
	}
	p.Limits.MCPServers = slices.Sorted(maps.Keys(servers))
	for _, name := range p.Limits.MCPServers {
		s.Permissions.Allow = append(s.Permissions.Allow, "mcp__"+name)
	}
	p.Argv = append(p.Argv, "--mcp-config", filepath.Join(job.Files, "mcp.json"))
	p.Files["mcp.json"], err = json.Marshal(providers.MCPFile{Servers: servers})
	return err
}

// allowlistNote spares the agent the turns in which it would find the allowlist by trial.
func allowlistNote(commands []string) string {
	const note = "Change files with the Edit and Write tools. Bash denies every command that does more than read"
	if len(commands) == 0 {
		return note + "."
	}
	return note + ", apart from these, which may take further arguments: `" + strings.Join(commands, "`, `") + "`."
}

// escape quotes text for the inside of a permission rule.
func escape(text string) string {
	return strings.NewReplacer(`\`, `\\`, `(`, `\(`, `)`, `\)`).Replace(text)
}
