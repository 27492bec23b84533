package planset

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"slices"

	"phax.dev/phax/eval"
	"phax.dev/phax/eval/diag"
	"phax.dev/phax/exec/load"
)

// Report is all that Vet has found.
type Report struct {
	OK          bool      `json:"ok"`
	Plans       []Vetted  `json:"plans"`
	Diagnostics diag.List `json:"diagnostics"`
}

// Vetted is a plan without errors.
type Vetted struct {
	File   string `json:"file"`
	Name   string `json:"name"`
	Phases int    `json:"phases"`
}

// Vet checks the configuration and the plans at paths. With none, it checks plans/*.cue and the routing.
// What is wrong with a file is in the report; the error is what kept a file from being checked.
func Vet(ctx context.Context, root string, paths, tags []string) (*Report, error) {
	report := &Report{Plans: []Vetted{}, Diagnostics: diag.List{}}
	p, err := load.Project(ctx, root, eval.Overrides{})
	if err := report.add(err); err != nil {
		return nil, err
	}
	// With errors in the configuration, plans are still checked, against an empty one.
	p = cmp.Or(p, &eval.Project{Root: root})
	if len(paths) == 0 {
		paths = InFolder(filepath.Join(root, "plans"), ".cue")
		_, err := load.Routing(ctx, root)
		if err := report.add(err); err != nil {
			return nil, err
		}
	}
	paths = slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return eval.IsConfig(root, path) })
	for i, share := range ShareTags(paths, tags) {
		if err := report.addPlan(ctx, p, paths[i], share); err != nil {
			return nil, err
		}
	}
	report.OK = !report.Diagnostics.Failed()
	return report, nil
}

func (r *Report) addPlan(ctx context.Context, p *eval.Project, path string, tags []string) error {
	plan, warnings, err := load.Plan(ctx, p, path, tags)
	if err != nil {
		return r.add(err)
	}
	r.Plans = append(r.Plans, Vetted{File: path, Name: plan.Name, Phases: len(plan.Phases)})
	r.Diagnostics = append(r.Diagnostics, warnings...)
	return nil
}

// add takes the findings in err into the report, and returns any other error.
func (r *Report) add(err error) error {
	found, ok := errors.AsType[diag.List](err)
	if !ok {
		return err
	}
	r.Diagnostics = append(r.Diagnostics, found...)
	return nil
}
