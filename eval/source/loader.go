package source

import (
	"cuelang.org/go/cue/ast"
	"cuelang.org/go/cue/build"
	"cuelang.org/go/cue/load"

	"phax.dev/phax/eval/diag"
)

type loader struct {
	root, path string
	found      *diag.List
	files      []string
}

func (l *loader) load(file *ast.File, tags []string) *build.Instance {
	inst := load.Instances([]string{l.path}, &load.Config{Dir: l.root, Tags: tags, Env: []string{"CUE_REGISTRY=none"}, Overlay: map[string]load.Source{l.path: load.FromFile(file)}})[0]
	if inst.Err != nil {
		explain(l.path, inst.Err, l.found)
	}
	l.files = []string{l.path}
	return inst
}
