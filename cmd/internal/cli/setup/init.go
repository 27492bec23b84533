// Package setup holds the commands that set a repository, an editor or a shell up.
package setup

import (
	"bufio"
	"os"
	"strings"

	xterm "golang.org/x/term"

	"phax.dev/phax/cmd/internal/cli"
	"phax.dev/phax/cmd/internal/scaffold"
	"phax.dev/phax/eval"
	"phax.dev/phax/eval/dag"
	"phax.dev/phax/eval/diag"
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

func (c InitCmd) Run(env *cli.Env) error {
	repo, err := git.Open(env.Ctx, ".")
	if err != nil {
		return err
	}
	defer repo.Close()
	survey, err := scaffold.SurveyOf(repo, c.Force)
	if err != nil {
		return err
	}
	hookAsGate := false
	if survey.Hook != "" && !c.Yes {
		hookAsGate = confirm(env, "phax runs no git hooks. Run your pre-commit hook as a gate?")
	}
	if err := env.Ctx.Err(); err != nil {
		return err
	}
	paths, err := survey.Write(env.Ctx, hookAsGate)
	if err != nil {
		return err
	}
	var written []string
	for _, path := range paths {
		written = append(written, dag.Quote(diag.Short(path)))
	}
	env.Printf("Wrote %s\n", strings.Join(written, ", "))
	if err := describeSetup(env, survey.Toolchains); err != nil {
		return err
	}
	if survey.Hook != "" && !hookAsGate {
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
	for _, t := range toolchains {
		env.Printf("  found  %s\n", t.Name)
	}
	for _, command := range p.Config.Commands.Setup {
		env.Printf("  setup  %v\n", command)
	}
	gates, err := p.Gates("")
	for _, gate := range gates {
		env.Printf("  gate   %v\n", gate.Command)
	}
	if len(gates) == 0 {
		env.Printf("Found no tests to run. Add a gate to phax.cue, or results will be marked \"not verified\".\n")
	}
	return env.Explain(err)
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
