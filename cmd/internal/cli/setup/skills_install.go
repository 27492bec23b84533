package setup

import (
	"phax.dev/phax/cmd/internal/cli"
	"phax.dev/phax/cmd/internal/skills"
	"phax.dev/phax/eval/diag"
)

type SkillsInstallCmd struct {
	Target string `enum:"claude,codex,agent" default:"claude" help:"Whose folder to use: claude, codex or agent."`
	Scope  string `enum:"project,user" default:"project" help:"Install for this repository (project) or for all of yours (user)."`
	Force  bool   `help:"Replace a skill that has been edited."`
}

func (SkillsInstallCmd) Help() string {
	return `Writes phax-planning and phax-cli to .claude/skills for Claude Code, or to .agents/skills,
which Codex and other agents read. Run it again after an upgrade of phax.`
}

func (c SkillsInstallCmd) Run(env *cli.Env) error {
	installed, err := skills.Install(skills.Destination{Target: c.Target, Scope: c.Scope}, c.Force)
	for _, path := range installed {
		env.Printf("Installed %s\n", diag.Short(path))
	}
	return err
}
