package agent

// Placeholders returns the paths in a worktree over which a sandbox mounts something while it
// runs. After a kill they stay behind as empty files, which are no part of a change.
func Placeholders() []string {
	return []string{
		".bash_profile", ".bashrc", ".profile", ".zprofile", ".zshrc", ".gitconfig", ".gitmodules", ".ripgreprc",
		".idea", ".vscode", ".mcp.json", ".claude", ".agents", ".aws", ".codex", ".geminiignore",
		".claude/agents", ".claude/commands", ".claude/hooks", ".claude/launch.json", ".claude/loop.md",
		".claude/output-styles", ".claude/routines", ".claude/scheduled_tasks.json", ".claude/settings.json",
		".claude/settings.local.json", ".claude/skills", ".claude/workflows",
	}
}
