package load

import (
	"encoding/gob"

	"phax.dev/phax/eval"
	"phax.dev/phax/eval/dag"
	"phax.dev/phax/eval/diag"
)

// job is one call into package eval, as data that can be sent to a child.
type job interface {
	do() (answer, error)
}

// answer holds a job's result. Each kind of job sets its own fields.
type answer struct {
	Project  *eval.Project
	Routing  dag.Routing
	Plan     *dag.Plan
	Warnings diag.List
	Home     string
}

func registerJobs() {
	for _, j := range []job{projectJob{}, routingJob{}, planJob{}, homeJob{}} {
		gob.Register(j)
	}
}

type projectJob struct {
	Root      string
	Overrides eval.Overrides
}

func (j projectJob) do() (answer, error) {
	project, err := eval.Open(j.Root, j.Overrides)
	return answer{Project: project}, err
}

type routingJob struct{ Root string }

func (j routingJob) do() (answer, error) {
	routing, err := (&eval.Project{Root: j.Root}).Routing()
	return answer{Routing: routing}, err
}

type planJob struct {
	Project *eval.Project
	Path    string
	Tags    []string
}

func (j planJob) do() (answer, error) {
	plan, warnings, err := j.Project.Plan(j.Path, j.Tags)
	return answer{Plan: plan, Warnings: warnings}, err
}

type homeJob struct{ Root string }

func (j homeJob) do() (answer, error) { return answer{Home: eval.Home(j.Root)}, nil }
