package setup

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2"

	"phax.dev/phax/cmd/internal/cli"
	"phax.dev/phax/cmd/internal/skills"
	"phax.dev/phax/eval"
	"phax.dev/phax/eval/diag"
	"phax.dev/phax/exec/fault"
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
	dir, err := c.dir()
	if err != nil {
		return err
	}
	file := func(s skills.Skill) string { return filepath.Join(dir, "skills", s.Name, "SKILL.md") }
	for _, s := range skills.All() {
		old, err := os.ReadFile(file(s))
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		if err == nil && !c.Force && !skills.Unedited(string(old)) {
			return fault.New(fault.Invalid, "%s has been edited, or is not from this phax; nothing was installed", diag.Short(file(s))).
				Then("phax skills install --target %s --scope %s --force", c.Target, c.Scope)
		}
	}
	for _, s := range skills.All() {
		if err := os.MkdirAll(filepath.Dir(file(s)), 0o755); err != nil {
			return err
		}
		if err := renameio.WriteFile(file(s), []byte(skills.Sealed(s.Text)), 0o644); err != nil {
			return err
		}
		env.Printf("Installed %s\n", diag.Short(file(s)))
	}
	return nil
}

func (c SkillsInstallCmd) dir() (string, error) {
	name := ".agents"
	if c.Target == "claude" {
		name = ".claude"
	}
	if c.Scope == "project" {
		return filepath.Join(eval.Root("."), name), nil
	}
	if moved := os.Getenv("CLAUDE_CONFIG_DIR"); moved != "" && c.Target == "claude" {
		return moved, nil
	}
	home, err := os.UserHomeDir()
	return filepath.Join(home, name), err
}
