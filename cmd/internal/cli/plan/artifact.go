package plan

import (
	"cmp"
	"strings"

	"github.com/alecthomas/kong"

	"phax.dev/phax/cmd/internal/cli"
	"phax.dev/phax/eval"
	"phax.dev/phax/eval/artifact"
	"phax.dev/phax/eval/dag"
	"phax.dev/phax/eval/diag"
	"phax.dev/phax/exec/action/lifecycle"
)

type ArtifactCmd struct {
	Status   artifactStep `cmd:"" help:"Print the status, and what it can become."`
	Approve  artifactStep `cmd:"" help:"Approve it. For a plan, record its hash, its spec's hash and HEAD."`
	Stale    artifactStep `cmd:"" help:"Mark an approved plan as stale."`
	Reopen   artifactStep `cmd:"" help:"Make it a draft again, and bring it back from archive/."`
	Abandon  artifactStep `cmd:"" help:"Give it up, and move it to archive/."`
	Complete artifactStep `cmd:"" help:"Mark it as done, and move it to archive/."`
}

func (ArtifactCmd) Help() string {
	return "The status is kept in the file itself. phax edits that field only, and commits nothing."
}

type artifactStep struct {
	Path string `arg:"" help:"A spec or plan, in Markdown, CUE or JSON."`
	cli.TagFlags
	JSON bool `help:"Print the result as JSON."`
}

type artifactReport struct {
	Path     string            `json:"path"`
	Kind     artifact.Kind     `json:"kind"`
	Status   artifact.Status   `json:"status"`
	Next     []artifact.Status `json:"next"`
	Approved artifact.Approval `json:"approved,omitzero"`
}

func (c *artifactStep) Run(env *cli.Env, parsed *kong.Context) error {
	file, err := c.apply(env, parsed.Selected().Name)
	if err != nil {
		return env.Explain(err)
	}
	path := diag.Short(file.Path)
	if c.JSON {
		return cli.PrintJSON(env, artifactReport{path, file.Kind, file.Status, file.Next(), file.Approval})
	}
	var verbs []string
	for _, next := range file.Next() {
		verbs = append(verbs, lifecycle.Verb(next))
	}
	env.Printf("%s: %s, %s (next: %s)\n", path, file.Kind, cmp.Or(file.Status, "no status"), strings.Join(verbs, ", "))
	return nil
}

// apply returns the file as it is after the subcommand.
func (c *artifactStep) apply(env *cli.Env, subcommand string) (*artifact.File, error) {
	next, changes := lifecycle.StatusAfter(subcommand)
	if !changes {
		return artifact.Read(eval.Abs(c.Path))
	}
	return lifecycle.Change(c.Path, next, compiler(env, c.Path, c.Tag), env.Repo)
}

// compiler compiles a plan without the configuration, which has no part in an approval.
func compiler(env *cli.Env, path string, tags []string) lifecycle.Compile {
	return func() (*dag.Plan, error) { return env.Plan(cli.BareProject(), path, tags) }
}
