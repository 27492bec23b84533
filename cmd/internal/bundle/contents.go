package bundle

import (
	"context"
	"fmt"
	"io"
	"maps"
	"runtime"
	"slices"
	"strings"

	"github.com/sourcegraph/conc/iter"

	"phax.dev/phax/eval"
	"phax.dev/phax/eval/dag"
	"phax.dev/phax/exec/action/mask"
	"phax.dev/phax/exec/agent"
	"phax.dev/phax/exec/engine"
	"phax.dev/phax/exec/load"
	"phax.dev/phax/exec/run/store"
	"phax.dev/phax/providers"
)

// Request says what a bundle is about.
type Request struct {
	// Version is that of phax.
	Version string
	// Engine is nil outside a repository.
	Engine *engine.Engine
	// Run, if set, names a run whose journal and logs go in.
	Run string
	// Conversations adds what was said to the run's agents and by them.
	Conversations bool
}

// Contents is a bundle that is ready to be written.
type Contents struct {
	Request
	config    dag.Config
	routing   dag.Routing
	configErr error
}

// Gather loads the configuration. One that is broken goes into the bundle, so it fails only if ctx has ended.
func Gather(ctx context.Context, req Request) (Contents, error) {
	c := Contents{Request: req}
	project, err := load.Project(ctx, eval.Root("."), eval.Overrides{})
	if err == nil {
		c.config = project.Config
		c.routing, err = load.Routing(ctx, project.Root)
	}
	c.configErr = err
	return c, ctx.Err()
}

// Write writes the bundle as a .tar.gz, and returns the names of its files.
func (c Contents) Write(ctx context.Context, w io.Writer) ([]string, error) {
	a := newArchive(w, c.copiedFiles())
	a.add("versions.txt", c.versions(ctx))
	if c.configErr != nil {
		a.add("config-error.txt", c.configErr.Error()+"\n")
	} else {
		addJSON(a, "config.json", c.config)
	}
	if c.Engine != nil {
		addJSON(a, "runs.json", append([]store.Summary{}, c.Engine.Store.List(false)...))
	}
	if c.Run != "" {
		a.addRun(c.Engine.Store, c.Run, c.Conversations)
	}
	return a.names, a.close()
}

// copiedFiles lists the files that the config, or the run's own, copies into worktrees.
func (c Contents) copiedFiles() []string {
	if c.Engine == nil {
		return nil
	}
	// A broken config cannot say what it copies, so the usual file always counts.
	globs := append([]string{".env"}, c.config.Copy...)
	if run, err := c.Engine.Store.Read(c.Run); err == nil {
		globs = append(globs, run.Spec.Config.Copy...)
	}
	return mask.CopiedPaths(c.Engine, globs)
}

func (c Contents) versions(ctx context.Context) string {
	lines := []string{fmt.Sprintf("phax %s, %s, %s/%s", c.Version, runtime.Version(), runtime.GOOS, runtime.GOARCH)}
	if c.Engine != nil {
		gitVersion, _ := c.Engine.Repo.Run(ctx, "version")
		lines = append(lines, strings.TrimSpace(gitVersion))
	}
	ofProviders := iter.Map(slices.Sorted(maps.Keys(c.routing.Providers)), func(id *string) string {
		text, err := agent.Version(ctx, providers.Route{Provider: *id, CLI: c.routing.Providers[*id].CLI})
		if err != nil {
			text = err.Error()
		}
		return *id + ": " + text
	})
	return strings.Join(append(lines, ofProviders...), "\n") + "\n"
}
