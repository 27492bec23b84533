// Package setup holds the commands that set a repository, an editor or a shell up.
package setup

import (
	"bufio"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/google/renameio/v2"
	xterm "golang.org/x/term"

	"phax.dev/phax/cmd/internal/cli"
	"phax.dev/phax/cmd/internal/scaffold"
	"phax.dev/phax/eval"
	"phax.dev/phax/eval/dag"
	"phax.dev/phax/eval/diag"
	"phax.dev/phax/exec/fault"
	"phax.dev/phax/exec/repo/git"
)

type InitCmd struct {
	Yes   bool `short:"y" help:"Ask nothing."`
	Force bool `help:"Replace an existing phax.cue."`
}

func (InitCmd) Help() string {
	return `Looks for Go, Node, Python, Rust, Gradle, Maven and Make projects at the root of the repository.
It writes phax.cue with their usual gates, plans/example.cue, and the missing lines of .gitignore.`
}

const examplePlan = "plans/example.cue"

func (c InitCmd) Run(env *cli.Env) error {
	repo, err := git.Open(env.Ctx, ".")
	if err != nil {
		return err
	}
	defer repo.Close()
	in := func(name string) string { return filepath.Join(repo.Root, name) }
	if _, err := os.Lstat(in("phax.json")); err == nil {
		return fault.New(fault.Invalid, "phax.json exists, and phax reads it as it is; to start afresh, remove it first").Then("phax doctor --gates")
	}
	if _, err := os.Lstat(in("phax.cue")); err == nil && !c.Force {
		return fault.New(fault.Invalid, "phax.cue exists already").Then("phax doctor --gates, or replace it with phax init --force")
	}
	root := os.DirFS(repo.Root)
	toolchains, hook := scaffold.Detect(root), scaffold.Hook(root, hasPreCommitHook(repo))
	gateHook := hook != "" && !c.Yes && confirm(env, "phax runs no git hooks. Run your pre-commit hook as a gate?")
	if err := env.Ctx.Err(); err != nil {
		return err
	}

	if err := renameio.WriteFile(in("phax.cue"), []byte(scaffold.Config(toolchains, hook, gateHook)), 0o644); err != nil {
		return err
	}
	written := []string{"phax.cue"}
	if _, err := os.Lstat(in(examplePlan)); errors.Is(err, fs.ErrNotExist) {
		if _, err := cli.WriteNew(in(examplePlan), scaffold.ExamplePlan); err != nil {
			return err
		}
		written = append(written, examplePlan)
	}
	if changed, err := ignore(env, repo, toolchains); err != nil {
		return err
	} else if changed {
		written = append(written, ".gitignore")
	}
	for i, name := range written {
		written[i] = dag.Quote(diag.Short(in(name)))
	}
	env.Printf("Wrote %s\n", strings.Join(written, ", "))
	if err := describeSetup(env, toolchains); err != nil {
		return err
	}
	if hook != "" && !gateHook {
		env.Printf("phax runs no git hooks; phax.cue has a line that makes your pre-commit hook a gate.\n")
	}
	env.Notef(`Next: git add %s && git commit -m "Set up phax" && phax doctor --gates`, strings.Join(written, " "))
	return nil
}

func describeSetup(env *cli.Env, toolchains []scaffold.Toolchain) error {
	p, err := env.Project(eval.Overrides{})
	if err != nil {
		return err
	}
	gates, err := p.Gates("")
	for _, t := range toolchains {
		env.Printf("  found  %s\n", t.Name)
	}
	for _, command := range p.Config.Commands.Setup {
		env.Printf("  setup  %v\n", command)
	}
	for _, gate := range gates {
		env.Printf("  gate   %v\n", gate.Command)
	}
	if len(gates) == 0 {
		env.Printf("Found no tests to run. Add a gate to phax.cue, or results will be marked \"not verified\".\n")
	}
	return env.Explain(err)
}

func hasPreCommitHook(repo *git.Repo) bool {
	dir := filepath.Join(repo.Common, "hooks")
	if config, _ := repo.Config(); config.Get("core.hookspath") != "" {
		if dir = config.Get("core.hookspath"); !filepath.IsAbs(dir) {
			dir = filepath.Join(repo.Root, dir)
		}
	}
	info, err := os.Stat(filepath.Join(dir, "pre-commit"))
	return err == nil && info.Mode()&0o111 != 0
}

// ignore adds to .gitignore the lines that nothing covers yet.
func ignore(env *cli.Env, repo *git.Repo, toolchains []scaffold.Toolchain) (changed bool, err error) {
	lines := []string{"phax.local.cue", "phax.local.json"}
	for _, t := range toolchains {
		lines = append(lines, t.Ignore...)
	}
	lines = slices.DeleteFunc(lines, func(line string) bool {
		_, err := repo.Run(env.Ctx, "check-ignore", "--quiet", "--no-index", line)
		return err == nil
	})
	if len(lines) == 0 {
		return false, nil
	}
	path := filepath.Join(repo.Root, ".gitignore")
	old, _ := os.ReadFile(path)
	text := strings.Join(lines, "\n") + "\n"
	if len(old) > 0 && old[len(old)-1] != '\n' {
		text = "\n" + text
	}
	if strings.Contains(string(old), "\r\n") {
		text = strings.ReplaceAll(text, "\n", "\r\n")
	}
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o644)
	if err != nil {
		return false, err
	}
	_, err = f.WriteString(text)
	return true, errors.Join(err, f.Close())
}

// confirm asks a question on the terminal. Without one, the answer is no.
func confirm(env *cli.Env, question string) bool {
	if !xterm.IsTerminal(int(os.Stdin.Fd())) || !xterm.IsTerminal(int(env.Stderr.Fd())) {
		return false
	}
	_, _ = env.Stderr.WriteString(question + " [y/N] ")
	answer := make(chan string, 1)
	go func() {
		line, _ := bufio.NewReader(os.Stdin).ReadString('\n')
		answer <- strings.ToLower(strings.TrimSpace(line))
	}()
	select {
	case line := <-answer:
		return line == "y" || line == "yes"
	case <-env.Ctx.Done():
		return false
	}
}
