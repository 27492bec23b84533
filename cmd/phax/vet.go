package main

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"phax.dev/phax/eval"
	"phax.dev/phax/eval/diag"
	"phax.dev/phax/exec/fault"
	"phax.dev/phax/exec/load"
)

type vetCmd struct {
	Plans []string `arg:"" optional:"" help:"Plans in CUE, JSON or Markdown. Default: plans/*.cue, and the routing files too."`
	Plan  []string `sep:"none" placeholder:"FILE" help:"A plan, as a flag."`
	tagFlags
	JSON bool `help:"Print the findings as JSON."`
}

func (vetCmd) Help() string {
	return "Exit 2 means an error; warnings alone are exit 0. No model is called and nothing is written."
}

type vetReport struct {
	OK          bool      `json:"ok"`
	Plans       []vetted  `json:"plans"`
	Diagnostics diag.List `json:"diagnostics"`
}

// vetted is a plan without errors.
type vetted struct {
	File   string `json:"file"`
	Name   string `json:"name"`
	Phases int    `json:"phases"`
}

func (c *vetCmd) Run(a *app) error {
	report := vetReport{Plans: []vetted{}, Diagnostics: diag.List{}}
	if err := c.vet(a, &report); err != nil {
		return err
	}
	report.OK = !report.Diagnostics.Failed()
	if c.JSON {
		if err := printJSON(a, report); err != nil {
			return err
		}
	} else {
		report.print(a)
	}
	if !report.OK {
		return reported(fault.Invalid)
	}
	return nil
}

func (c *vetCmd) vet(a *app, report *vetReport) error {
	root := eval.Root(".")
	p, err := load.Project(a.ctx, root, eval.Overrides{})
	if err := report.add(err); err != nil {
		return err
	}
	// With errors in the configuration, plans are still checked, against an empty one.
	p = cmp.Or(p, &eval.Project{Root: root})
	paths := slices.Concat(c.Plans, c.Plan)
	if len(paths) == 0 {
		paths = filesIn(filepath.Join(root, "plans"), ".cue")
		_, err := load.Routing(a.ctx, root)
		if err := report.add(err); err != nil {
			return err
		}
	}
	paths = slices.DeleteFunc(paths, func(path string) bool { return eval.IsConfig(root, path) })
	for i, tags := range shareTags(paths, c.Tag) {
		plan, warnings, err := load.Plan(a.ctx, p, paths[i], tags)
		if err == nil {
			report.Plans = append(report.Plans, vetted{paths[i], plan.Name, len(plan.Phases)})
			report.Diagnostics = append(report.Diagnostics, warnings...)
		} else if err := report.add(err); err != nil {
			return err
		}
	}
	return nil
}

// add takes the findings in err into the report, and returns any other error.
func (r *vetReport) add(err error) error {
	found, ok := errors.AsType[diag.List](err)
	if !ok {
		return err
	}
	r.Diagnostics = append(r.Diagnostics, found...)
	return nil
}

// filesIn returns the files of a folder that have one of the extensions, without editors' hidden ones.
func filesIn(dir string, extensions ...string) []string {
	var paths []string
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if name := entry.Name(); !entry.IsDir() && name[0] != '.' && slices.Contains(extensions, filepath.Ext(name)) {
			paths = append(paths, diag.Short(filepath.Join(dir, name)))
		}
	}
	return paths
}

func (r vetReport) print(a *app) {
	if len(r.Diagnostics) > 0 {
		a.notef("%v", r.Diagnostics)
	}
	for _, plan := range r.Plans {
		unit := "phases"
		if plan.Phases == 1 {
			unit = "phase"
		}
		a.printf("ok  %s (%s, %d %s)\n", plan.File, plan.Name, plan.Phases, unit)
	}
	if r.OK && len(r.Plans) == 0 {
		a.printf("ok  the configuration (no plan was checked)\n")
	}
}
