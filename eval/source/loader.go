package source

import (
	"cmp"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"cuelang.org/go/cue"
	"cuelang.org/go/cue/ast"
	"cuelang.org/go/cue/build"
	"cuelang.org/go/cue/inject/embed"
	"cuelang.org/go/cue/load"
	"cuelang.org/go/cue/parser"
	"cuelang.org/go/mod/modconfig"
)

// build evaluates the file at path, which holds text, with its imports, embeds and tags.
func (m *module) build(ctx *cue.Context, path, text string, tags []string) (cue.Value, error) {
	m.overlay[path] = []byte(text)
	inst := m.load(path, tags)
	// Which files are embedded is known only now, so those with CRLF need a second load, with LF.
	if len(m.refused) == 0 && len(m.relined) > 0 {
		maps.Copy(m.overlay, m.relined)
		inst = m.load(path, tags)
	}
	if len(m.refused) > 0 {
		return cue.Value{}, m.refused
	}
	if inst.Err != nil {
		return cue.Value{}, inst.Err
	}
	// @embed asks for a module, which a file without a package clause is in none of.
	inst.Module, inst.Root = cmp.Or(inst.Module, moduleName), m.dir
	return ctx.BuildInstance(inst), nil
}

func (m *module) load(path string, tags []string) *build.Instance {
	overlay := map[string]load.Source{}
	for name, data := range m.overlay {
		overlay[name] = load.FromBytes(data)
	}
	// CUE would take a colon in the repository's own path for a file type.
	return load.Instances([]string{"cue:", "./" + strings.TrimPrefix(path, m.dir+"/")}, &load.Config{
		Dir:                 m.dir,
		ModuleRoot:          m.dir,
		AcceptLegacyModules: true,
		Overlay:             overlay,
		Tags:                tags,
		ParseFile: func(name string, _ any, cfg parser.Config) (*ast.File, error) {
			return m.parse(name, cfg)
		},
		Registry: &modconfig.LazyRegistry{New: func() (modconfig.CachedRegistry, error) {
			return nil, errors.New("phax fetches no CUE modules; keep a copy under cue.mod/pkg")
		}},
	})[0]
}

// parse reads a CUE file, and holds the files that it embeds to the same limits.
func (m *module) parse(path string, cfg parser.Config) (*ast.File, error) {
	text, _ := m.read(path)
	file, err := parser.ParseFile(path, text, cfg)
	if err != nil {
		return file, err
	}
	allowEmbeds(file)
	// CUE reports a bad attribute or a missing file itself, with its position.
	embeds, _ := embed.EmbeddedPaths(filepath.Base(path), file)
	for _, e := range embeds {
		names, _ := e.FindAll(os.DirFS(filepath.Dir(path)))
		for _, name := range names {
			name = filepath.Join(filepath.Dir(path), name)
			if info, err := os.Stat(name); err == nil && !info.IsDir() {
				m.embed(name, e.Type != "binary")
			}
		}
	}
	return file, nil
}

// allowEmbeds spares a plan what CUE asks of a file with @embed: a package
// clause, @extern(embed), and type=text for a prompt.
func allowEmbeds(file *ast.File) {
	embeds := attributes(file, "embed")
	for _, attr := range embeds {
		_, body := attr.Split()
		has := func(text string) bool { return strings.Contains(body, text) }
		if !slices.ContainsFunc([]string{"type=", ".json", ".yaml", ".yml", ".toml"}, has) {
			attr.Text = "@embed(" + body + ",type=text)"
		}
	}
	if len(embeds) == 0 {
		return
	}
	// CUE tells which file it is in by the position of the first declaration.
	start := file.Pos()
	isAttribute := func(d ast.Decl) bool { _, ok := d.(*ast.Attribute); return ok }
	if file.PackageName() == "" {
		at := slices.IndexFunc(file.Decls, func(d ast.Decl) bool { return !isAttribute(d) })
		clause := &ast.Package{PackagePos: start, Name: ast.NewIdent("plan")}
		file.Decls = slices.Insert(file.Decls, max(at, 0), ast.Decl(clause))
	}
	if len(attributes(file, "extern")) == 0 {
		file.Decls = slices.Insert(file.Decls, 0, ast.Decl(&ast.Attribute{At: start, Text: "@extern(embed)"}))
	}
}

func attributes(file *ast.File, name string) []*ast.Attribute {
	var attrs []*ast.Attribute
	ast.Walk(file, nil, func(n ast.Node) {
		if attr, ok := n.(*ast.Attribute); ok && attr.Name() == name {
			attrs = append(attrs, attr)
		}
	})
	return attrs
}
