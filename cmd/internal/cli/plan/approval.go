package plan

import (
	"path/filepath"
	"slices"
	"strings"

	"phax.dev/phax/cmd/internal/cli"
	"phax.dev/phax/eval"
	"phax.dev/phax/eval/artifact"
	"phax.dev/phax/eval/dag"
	"phax.dev/phax/eval/diag"
	"phax.dev/phax/exec/fault"
	"phax.dev/phax/exec/lifecycle"
)

// CheckApproval refuses a plan that has a status and is not approved and fresh.
func CheckApproval(env *cli.Env, p *eval.Project, plan *dag.Plan) error {
	if plan.Status == "" {
		return nil
	}
	path := plan.Path
	if !filepath.IsAbs(path) {
		path = filepath.Join(p.Root, path)
	}
	name := diag.Short(path)
	if status := artifact.Status(plan.Status); status != artifact.Approved {
		verb := artifactVerbs[(&artifact.File{Status: status}).Next()[0]]
		return fault.New(fault.Unapproved, "%s is %s, and a plan that has a status runs only while it is Approved", name, status).
			Then("phax artifact %s %s", verb, dag.Quote(name))
	}
	file, err := artifact.Read(path)
	if err != nil {
		return env.Explain(err)
	}
	repo, err := env.Repo()
	if err != nil {
		return err
	}
	defer repo.Close()
	reasons, err := lifecycle.Staleness(env.Ctx, repo, file, plan)
	switch {
	case err != nil:
		return err
	case provenStale(reasons):
		return fault.New(fault.Unapproved, "%s is stale: %s", name, describeReasons(reasons)).
			Then("read it again, then phax artifact approve %s", dag.Quote(name))
	case len(reasons) > 0:
		env.Notef("warning: %s is marked Approved, but has no approval record that phax can check; phax artifact approve writes one", name)
	}
	return nil
}

// provenStale reports whether something has changed. A missing record only leaves that open.
func provenStale(reasons []lifecycle.Reason) bool {
	return slices.ContainsFunc(reasons, func(r lifecycle.Reason) bool { return r.Cause != lifecycle.MissingRecord })
}

func describeReasons(reasons []lifecycle.Reason) string {
	var parts []string
	for _, reason := range reasons {
		part := string(reason.Cause)
		if len(reason.Files) > 0 {
			part += " (" + cli.SomeFiles(reason.Files) + ")"
		}
		parts = append(parts, part)
	}
	return strings.Join(parts, ", ")
}
