// Package plan holds the commands that write, check and compare plans.
package plan

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"phax.dev/phax/cmd/internal/cli"
	"phax.dev/phax/eval"
	"phax.dev/phax/eval/diag"
	"phax.dev/phax/exec/fault"
	"phax.dev/phax/exec/load"
)

type VetCmd struct {
	Plans []string `arg:"" optional:"" help:"Plans in CUE, JSON or Markdown. Default: plans/*.cue, and the routing files too."`
	Plan  []string `sep:"none" placeholder:"FILE" help:"A plan, as a flag."`
	cli.TagFlags
	JSON bool `help:"Print the findings as JSON."`
}

func (VetCmd) Help() string {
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

func (c *VetCmd) Run(env *cli.Env) error {
	report := vetReport{Plans: []vetted{}, Diagnostics: diag.List{}}
	if err := c.vet(env, &report); err != nil {
		return err
	}
	report.OK = !report.Diagnostics.Failed()
	if c.JSON {
		if err := cli.PrintJSON(env, report); err != nil {
			return err
		}
	} else {
		report.print(env)
	}
	if !report.OK {
		return cli.Reported(fault.Invalid)
	}
	return nil
}

func (c *VetCmd) vet(env *cli.Env, report *vetReport) error {
	root := eval.Root(".")
	p, err := load.Project(env.Ctx, root, eval.Overrides{})
	if err := report.add(err); err != nil {
		return err
	}
	// With errors in the configuration, plans are still checked, against an empty one.
	p = cmp.Or(p, &eval.Project{Root: root})
	paths := slices.Concat(c.Plans, c.Plan)
	if len(paths) == 0 {
		paths = filesIn(filepath.Join(root, "plans"), ".cue")
		_, err := load.Routing(env.Ctx, root)
		if err := report.add(err); err != nil {
			return err
		}
	}
	paths = slices.DeleteFunc(paths, func(path string) bool { return eval.IsConfig(root, path) })
	for i, tags := range cli.ShareTags(paths, c.Tag) {
		plan, warnings, err := load.Plan(env.Ctx, p, paths[i], tags)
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

func (r vetReport) print(env *cli.Env) {
	if len(r.Diagnostics) > 0 {
		env.Notef("%v", r.Diagnostics)
	}
	for _, plan := range r.Plans {
		unit := "phases"
		if plan.Phases == 1 {
			unit = "phase"
		}
		env.Printf("ok  %s (%s, %d %s)\n", plan.File, plan.Name, plan.Phases, unit)
	}
	if r.OK && len(r.Plans) == 0 {
		env.Printf("ok  the configuration (no plan was checked)\n")
	}
}
