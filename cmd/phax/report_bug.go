package main

import (
	"fmt"
	"io"
	"maps"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/sourcegraph/conc/iter"

	"phax.dev/phax/cmd/internal/bundle"
	"phax.dev/phax/cmd/internal/trace/show"
	"phax.dev/phax/eval"
	"phax.dev/phax/eval/dag"
	"phax.dev/phax/exec/agent"
	"phax.dev/phax/exec/engine"
	"phax.dev/phax/exec/load"
	"phax.dev/phax/exec/run/store"
	"phax.dev/phax/providers"
)

// bug writes the bundle. What is broken, a config or a journal, goes into it and does not stop it.
func (c *reportCmd) bug(a *app) error {
	e, err := a.engine()
	if err == nil {
		defer e.Close()
		if c.Name != "" {
			err = e.Store.Check(c.Name)
		}
	}
	if err != nil && c.Name != "" {
		return err
	}
	var config dag.Config
	var routing dag.Routing
	project, configErr := load.Project(a.ctx, eval.Root("."), eval.Overrides{})
	if configErr == nil {
		config = project.Config
		routing, configErr = load.Routing(a.ctx, project.Root)
	}
	if err := a.ctx.Err(); err != nil {
		return err
	}
	var files []string
	path, err := c.save(a, filepath.Join(eval.UserDir(), "bugs", "phax-bug-"+time.Now().Format("20060102-150405")+".tar.gz"), func(w io.Writer) error {
		b := bundle.New(w, copiedFiles(e, c.Name, config))
		b.Add("versions.txt", a.bugVersions(e, routing))
		if configErr != nil {
			b.Add("config-error.txt", configErr.Error()+"\n")
		} else {
			bundle.AddJSON(b, "config.json", config)
		}
		if e != nil {
			bundle.AddJSON(b, "runs.json", append([]store.Summary{}, e.Store.List(false)...))
		}
		if c.Name != "" {
			b.AddRun(e.Store, c.Name, c.Conversations)
		}
		files = b.Names
		return b.Close()
	})
	if err != nil {
		return err
	}
	a.notef("The bundle holds %s, and nothing was sent. Known secrets are masked, but read it before you share it.", show.Count(len(files), "file"))
	if c.Name == "" {
		a.notef("To add a run's journal and logs: phax report --bug RUN")
	}
	return c.announce(a, writtenReport{path, files})
}

// copiedFiles lists the files that the config, or the run's own, copies into worktrees.
func copiedFiles(e *engine.Engine, name string, config dag.Config) []string {
	if e == nil {
		return nil
	}
	// A broken config cannot say, and this is the usual one.
	globs := append([]string{".env"}, config.Copy...)
	if run, err := e.Store.Read(name); err == nil {
		globs = append(globs, run.Spec.Config.Copy...)
	}
	return copiedPaths(e, globs)
}

func (a *app) bugVersions(e *engine.Engine, routing dag.Routing) string {
	lines := []string{fmt.Sprintf("phax %s, %s, %s/%s", version, runtime.Version(), runtime.GOOS, runtime.GOARCH)}
	if e != nil {
		gitVersion, _ := e.Repo.Run(a.ctx, "version")
		lines = append(lines, strings.TrimSpace(gitVersion))
	}
	lines = append(lines, iter.Map(slices.Sorted(maps.Keys(routing.Providers)), func(id *string) string {
		text, err := agent.Version(a.ctx, providers.Route{Provider: *id, CLI: routing.Providers[*id].CLI})
		if err != nil {
			text = err.Error()
		}
		return *id + ": " + text
	})...)
	return strings.Join(lines, "\n") + "\n"
}
