package plan

import (
	"cmp"
	"slices"
	"strings"

	"github.com/alecthomas/kong"

	"phax.dev/phax/cmd/internal/cli"
	"phax.dev/phax/eval"
	"phax.dev/phax/eval/artifact"
	"phax.dev/phax/eval/dag"
	"phax.dev/phax/eval/diag"
	"phax.dev/phax/exec/fault"
	"phax.dev/phax/exec/lifecycle"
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

// artifactVerbs name the subcommand that gives each status.
var artifactVerbs = map[artifact.Status]string{
	artifact.Approved: "approve", artifact.Stale: "stale", artifact.Draft: "reopen",
	artifact.Abandoned: "abandon", artifact.Completed: "complete",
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
	file, err := artifact.Read(eval.Abs(c.Path))
	for status, verb := range artifactVerbs {
		if err == nil && verb == parsed.Selected().Name {
			file, err = c.change(env, file, status)
		}
	}
	if err != nil {
		return env.Explain(err)
	}
	path := diag.Short(file.Path)
	if c.JSON {
		return cli.PrintJSON(env, artifactReport{path, file.Kind, file.Status, file.Next(), file.Approval})
	}
	var verbs []string
	for _, status := range file.Next() {
		verbs = append(verbs, artifactVerbs[status])
	}
	env.Printf("%s: %s, %s (next: %s)\n", path, file.Kind, cmp.Or(file.Status, "no status"), strings.Join(verbs, ", "))
	return nil
}

func (c *artifactStep) change(env *cli.Env, file *artifact.File, status artifact.Status) (*artifact.File, error) {
	if status != file.Status && !slices.Contains(file.Next(), status) {
		return nil, fault.New(fault.Unapproved, "a %s that is %s cannot become %s", file.Kind, cmp.Or(file.Status, "without a status"), status).
			Then("phax artifact %s %s", artifactVerbs[file.Next()[0]], dag.Quote(c.Path))
	}
	record := file.Approval
	if status == artifact.Draft {
		record = artifact.Approval{}
	}
	if status == artifact.Approved && file.Kind == artifact.Plan {
		plan, err := env.Plan(cli.BareProject(), c.Path, c.Tag)
		if err != nil {
			return nil, err
		}
		repo, err := env.Repo()
		if err != nil {
			return nil, err
		}
		defer repo.Close()
		if record, err = lifecycle.Record(repo, file, plan); err != nil {
			return nil, err
		}
	}
	return lifecycle.Save(file, status, record)
}
