package claude

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"phax.dev/phax/providers"
)

// callSettings are the only settings that a restricted run reads, besides an administrator's.
type callSettings struct {
	account
	DisableAllHooks bool        `json:"disableAllHooks"`
	Permissions     permissions `json:"permissions"`
}

// tools leave out the web, and whatever leaves the worktree or outlives the call.
var tools = [...]string{
	providers.ReadWrite: "Bash,Read,Edit,Write,Glob,Grep,NotebookEdit,Task,Skill," +
		"TodoWrite,TaskCreate,TaskGet,TaskList,TaskUpdate",
	providers.ReadOnly: "Read,Glob,Grep",
	providers.NoTools:  "",
}

// restrict gives the agent the repository's instructions, and none of its settings, hooks or MCP servers.
func restrict(p *providers.Process, launch providers.Launch, user settings) error {
	managed, err := readManaged()
	if err != nil {
		return err
	}
	p.Argv = append(p.Argv, "--strict-mcp-config", "--tools", tools[launch.Access])
	// Later sessions of the user's would load what an agent has put there.
	p.Env = append(p.Env, "CLAUDE_CODE_DISABLE_AUTO_MEMORY=1")
	p.Limits = providers.Limits{MCPEnforced: true, HooksOff: len(managed.Hooks) == 0, WebOff: true}
	s := callSettings{account: user.account, DisableAllHooks: true, Permissions: user.Permissions}
	if launch.Confined() {
		if _, overruled := managed.Env[shellVariable]; overruled {
			return errors.New("its managed settings set " + shellVariable +
				", so its commands would run beside its login")
		}
		confine(p, launch, &s)
	}
	note := permit(p, launch, &s, managed)
	if launch.Access == providers.NoTools {
		p.Argv = append(p.Argv, "--setting-sources", "", "--disable-slash-commands")
	} else {
		addInstructions(p, launch)
		addSystemPrompt(p, launch, note)
	}
	if err := addServers(p, launch, user, &s); err != nil {
		return err
	}
	p.Argv = append(p.Argv, "--settings", filepath.Join(launch.Files, "settings.json"))
	p.Files["settings.json"], err = json.Marshal(s)
	return err
}

// permit chooses what the agent may do without a question, and returns what it must be told of that.
func permit(p *providers.Process, launch providers.Launch, s *callSettings, managed managedSettings) (note string) {
	allow := &s.Permissions.Allow
	anything := []string{"Read(//**)", "Edit(//**)", "Task", "Skill"}
	switch {
	case launch.Access != providers.ReadWrite:
		p.Limits.CommandsEnforced = true
		if launch.Confined() {
			*allow = append(*allow, "Read(//**)")
		}
	case launch.Security.ListsCommands():
		p.Limits.Commands, p.Limits.CommandsEnforced = launch.Allowlist(), true
		*allow = append(*allow, anything...)
		for _, command := range p.Limits.Commands {
			*allow = append(*allow, "Bash("+escape(command)+":*)")
		}
		note = allowlistNote(p.Limits.Commands)
	case managed.Permissions.DisableBypass == "disable":
		*allow = slices.Concat(*allow, anything, []string{"Bash"})
	default:
		// In any other mode, Claude Code refuses to write files such as .npmrc.
		p.Argv = append(p.Argv, "--permission-mode", "bypassPermissions")
		// Without this variable, it refuses that mode to root.
		p.Env = append(p.Env, "IS_SANDBOX=1")
		return ""
	}
	p.Argv = append(p.Argv, "--permission-mode", "dontAsk")
	return note
}

// addInstructions loads CLAUDE.md, AGENTS.md, rules, skills and subagents from the worktree. The project's
// settings are sought in another folder, since Claude Code would obey any that an agent writes during the call.
func addInstructions(p *providers.Process, launch providers.Launch) {
	const project = "project"
	p.Argv = append(p.Argv, "--setting-sources", "project")
	p.Argv = append(p.Argv, "--project-config-root", filepath.Join(launch.Files, project))
	p.Folders = append(p.Folders, project)
	for _, name := range []string{"skills", "agents", "commands"} {
		if _, err := os.Lstat(filepath.Join(launch.Worktree, ".claude", name)); err == nil {
			p.Links[filepath.Join(project, ".claude", name)] = filepath.Join(launch.Dir, ".claude", name)
		}
	}
}

// addSystemPrompt passes on a note, and the user's CLAUDE.local.md. That is ignored, so no worktree has it.
func addSystemPrompt(p *providers.Process, launch providers.Launch, note string) {
	const personal = "CLAUDE.local.md"
	// A link that was committed could lead to any file of the user's.
	if text, err := os.ReadFile(launch.Path(personal)); err == nil && !launch.Tracks(personal) {
		note += "\n\nThe user's own instructions for this repository, from " + personal + ":\n\n" + string(text)
	}
	if note != "" {
		p.Argv = append(p.Argv, "--append-system-prompt-file", filepath.Join(launch.Files, "system.md"))
		p.Files["system.md"] = []byte(strings.TrimSpace(note))
	}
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
	return ruleSyntax.Replace(text)
}

var ruleSyntax = strings.NewReplacer(`\`, `\\`, `(`, `\(`, `)`, `\)`)
