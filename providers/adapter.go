package providers

import (
	"cmp"
	"crypto/rand"
	"path/filepath"
	"slices"
	"strings"

	"phax.dev/phax/eval/dag"
)

// Adapter knows one agent CLI.
type Adapter interface {
	// Describe returns the process for a call, or says why there can be none.
	Describe(Launch) (Process, error)
	// Interactive returns what opens a session for a person, under the CLI's own settings.
	Interactive(Launch) (argv, env []string)
}

// Launch is a call, with what an adapter must know of the machine. Its paths are absolute.
type Launch struct {
	Route
	Request
	Security dag.Security
	// Env is the environment that the CLI inherits, and Home the user's folder.
	Env  []string
	Home string
	// Root is the user's checkout, and Tracks reports whether git tracks a path in it.
	Root   string
	Tracks func(path string) bool
	// Worktree is the folder to work in, and Dir where the CLI sees it.
	Worktree, Dir string
	// Program is the CLI's.
	Program string
	// Shell takes one command line, and runs it in the sandbox of commands. It is empty in unsafe mode.
	Shell string
	// Files is where the process's Files and Links will be, and Mirror its MirrorFiles and MirrorLinks.
	Files, Mirror string
	// Superuser is set when phax runs as root.
	Superuser bool
}

// Process is an agent CLI, ready to start.
type Process struct {
	Argv []string
	// Env is added to the launch's. Secrets go here or in Files, never in Argv.
	Env   []string
	Stdin string
	Files map[string][]byte
	Links map[string]string
	// Folders are made beside those.
	Folders []string
	// MirrorFiles and MirrorLinks make a folder that stands in for the CLI's own, and that all calls share.
	MirrorFiles map[string][]byte
	MirrorLinks map[string]string
	// TmpEnv are variables that must name the temporary folder that the CLI shares with its commands.
	TmpEnv []string
	// Write, Read and Copy are the user's paths that its login needs, besides the CLI's state folder.
	Write, Read, Copy []string
	// Errands are commands of the user's settings, by the line that the CLI passes to Shell for each.
	Errands map[string]Errand
	// Session is the session's id, if it is known before the start.
	Session string
	// Login is the account that pays.
	Login Account
	// LoginIsDue, if set, reports whether the CLI would now refresh its login with no regard for others that do.
	LoginIsDue func() bool
	// Keys are variables that hold the login, besides the CLI's usual ones.
	Keys []string
	// Gateways are URLs that the CLI's settings send it to, and Domains the hosts of a cloud that they name.
	Gateways, Domains []string
	// Probe, if set, is a quick command that fails if the CLI cannot hand over its commands.
	Probe  []string
	Limits Limits
	Reader Reader
}

// Errand is a command that the user's settings give the CLI.
type Errand struct {
	Argv, Env []string
	// Unconfined runs it in the user's checkout, as their own CLI would. Else it runs beside the CLI.
	Unconfined bool
}

// AddErrand returns the line for an errand, which no agent can guess.
func (p *Process) AddErrand(errand Errand) string {
	line := "phax-errand-" + rand.Text()
	if p.Errands == nil {
		p.Errands = map[string]Errand{}
	}
	p.Errands[line] = errand
	return line
}

// Limits are what a process's own arguments enforce.
type Limits struct {
	// Commands is the allowlist, if CommandsEnforced.
	Commands         []string `json:"commands,omitempty"`
	CommandsEnforced bool     `json:"commandsEnforced"`
	// MCPServers are the only ones that can start, if MCPEnforced.
	MCPServers  []string `json:"mcpServers,omitempty"`
	MCPEnforced bool     `json:"mcpEnforced"`
	HooksOff    bool     `json:"hooksOff"`
	WebOff      bool     `json:"webOff"`
}

// Reader follows one process's stdout.
type Reader interface {
	// Read takes one line. done is set once the CLI has reported how the call ended.
	Read(line []byte) (u Update, done bool)
	// Skip stands for a line that was too long to read. What came before it is not the last message.
	Skip()
	// End classifies the call. A CLI that was stopped after it was done has exit code 0.
	End(exitCode int, stderr string) Outcome
}

// Getenv returns a variable's value; the last setting wins.
func (l Launch) Getenv(name string) string {
	for _, entry := range slices.Backward(l.Env) {
		if value, ok := strings.CutPrefix(entry, name+"="); ok {
			return value
		}
	}
	return ""
}

// Path makes absolute a path that starts with "~/" or is relative to the repo root.
func (l Launch) Path(path string) string {
	if path == "~" || strings.HasPrefix(path, "~/") {
		return filepath.Join(l.Home, path[1:])
	}
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(l.Root, path)
}

// StateDir is the folder with the CLI's login and sessions, or "" if it has none.
func (l Launch) StateDir() string {
	if dir := cmp.Or(l.Getenv(l.CLI.StateEnv), l.CLI.StateDir); dir != "" {
		return l.Path(dir)
	}
	return ""
}

// Confined reports whether the security mode limits the agent at all.
func (l Launch) Confined() bool { return l.Security.Mode != dag.Unsafe }

// Restricted reports whether the mode, or else the call, limits the agent's tools.
func (l Launch) Restricted() bool { return l.Confined() || l.Access != ReadWrite }

// Allowlist returns the command prefixes that the agent may run.
func (l Launch) Allowlist() []string {
	allowed := slices.Clone(l.Security.AgentCommands)
	for _, command := range l.Commands {
		allowed = append(allowed, command.String())
	}
	slices.Sort(allowed)
	return slices.Compact(allowed)
}

// FilesNamedBy returns the absolute paths that some variables hold.
func (l Launch) FilesNamedBy(variables ...string) []string {
	var paths []string
	for _, name := range variables {
		if path := l.Getenv(name); filepath.IsAbs(path) {
			paths = append(paths, path)
		}
	}
	return paths
}

// PlainPrompt returns the prompt in a form that a CLI cannot take for one of its commands or flags.
func (l Launch) PlainPrompt() string {
	if trimmed := strings.TrimSpace(l.Prompt); trimmed != "" && strings.ContainsAny(trimmed[:1], "/!-@$") {
		return "The task:\n\n" + l.Prompt
	}
	return l.Prompt
}

// SchemaPrompt is PlainPrompt for a CLI that can only be asked to meet the request's schema.
func (l Launch) SchemaPrompt() string {
	if l.Schema == nil {
		return l.PlainPrompt()
	}
	const ask = "\n\nYour last message must be one JSON value, and nothing else, that meets this JSON Schema:\n"
	return l.PlainPrompt() + ask + string(l.Schema) + "\n"
}
