// Package eval loads configuration and plans, explains their errors, and compiles
// them to the plain values of package dag. It starts no process.
package eval

import (
	"phax.dev/phax/eval/dag"
	"phax.dev/phax/eval/diag"
	"phax.dev/phax/eval/source"
	"phax.dev/phax/eval/tree"
)

// Overrides is the layer of command-line flags. A zero field sets nothing.
type Overrides struct {
	Jobs               int
	Security, Executor string
}

// Project is a repository with its configuration.
type Project struct {
	Root   string
	Config dag.Config

	// merged is the data of all layers, with defaults.
	merged *tree.Node
	// settings stand for merged in a project that another process opened.
	settings []Setting
	gates    gateProfiles
}

// Open loads the configuration of the repository at root. An error is a diag.List.
func Open(root string, o Overrides) (*Project, error) {
	p, c := &Project{Root: resolve(root)}, newCompiler()
	schema := source.Schema("config.cue", "#Config")
	builtin := source.Values("config.cue")
	p.merged = builtin.Get("config")
	var files, shared []string
	var usersOwn *tree.Node
	for i, stem := range layerStems(p.Root) {
		path := findFile(stem, &c.found)
		if path == "" {
			continue
		}
		layer, parts := source.Evaluate(p.Root, path, nil, &c.found)
		if layer == nil {
			continue
		}
		schema.CheckLayer(p.merged, layer, "the configuration", &c.found)
		if i == 0 {
			shared = layer.Get("gateProfiles").Keys()
		}
		if i == userLayer {
			usersOwn = layer.Get("security")
		}
		p.merged = schema.Merge(p.merged, layer)
		files = append(files, parts...)
	}
	flags := o.layer()
	schema.CheckLayer(p.merged, flags, "the flags", &c.found)
	p.merged = schema.Merge(p.merged, flags)
	schema.Complete(p.merged, "the configuration", &c.found)

	p.Config = c.config(p.merged, builtin)
	p.Config.Home = home(p.Root, p.merged.Get("state", "root").Text())
	p.Config.Protect = unique(append(p.Config.Protect, p.inside(files)...))
	security, resolved := c.security(schema.Field("security"), p.merged.Get("security"), builtin)
	if o.Security == string(security.Mode) && security.Mode != dag.Unsafe {
		builtinProfile := builtin.Get("securityProfiles", o.Security)
		own := c.permissions(schema.Field("security").Merge(builtinProfile, usersOwn))
		security = withoutProjectGrants(security, own)
	}
	p.Config.Security = security
	p.merged = schema.Merge(p.merged, tree.Struct(tree.Builtin).With("security", resolved))
	p.gates = c.gateProfiles(p.merged, shared)
	if err := source.Err(c.found); err != nil {
		return nil, err
	}
	return p, nil
}

func (o Overrides) layer() *tree.Node {
	layer := tree.Struct(tree.Builtin)
	if o.Jobs != 0 {
		layer.With("jobs", tree.Int(diag.Pos{File: "--jobs"}, o.Jobs))
	}
	if o.Security != "" {
		at := diag.Pos{File: "--security"}
		layer.With("security", tree.Struct(at).With("profile", tree.String(at, o.Security)))
	}
	if o.Executor != "" {
		at := diag.Pos{File: "--executor"}
		layer.With("executor", tree.Struct(at).With("kind", tree.String(at, o.Executor)))
	}
	return layer
}
