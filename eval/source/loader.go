package source

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"cuelang.org/go/cue"
	"cuelang.org/go/cue/ast"
	"cuelang.org/go/cue/load"
	"cuelang.org/go/cue/parser"
	"cuelang.org/go/mod/modconfig"

	"phax.dev/phax/eval/diag"
)

// build evaluates a file with its imports, embeds and tags.
func (m *module) build(ctx *cue.Context, path string, tags []string) (cue.Value, error) {
	rel, err := filepath.Rel(m.dir, path)
	if err != nil {
		return cue.Value{}, err
	}
	inst := load.Instances([]string{"cue:", "/" + filepath.ToSlash(rel)}, &load.Config{
		FS:                  m,
		FromFSPath:          m.display,
		ModuleRoot:          "/",
		AcceptLegacyModules: true,
		Tags:                tags,
		ParseFile:           func(name string, src any, cfg parser.Config) (*ast.File, error) { return allowEmbeds(parser.ParseFile(name, src, cfg)) },
		Registry: &modconfig.LazyRegistry{New: func() (modconfig.CachedRegistry, error) {
			return nil, errors.New("phax fetches no CUE modules; keep a copy under cue.mod/pkg")
		}},
	})[0]
	if inst.Err != nil {
		return cue.Value{}, inst.Err
	}
	return ctx.BuildInstance(inst), nil
}

// allowEmbeds spares a plan two things that CUE asks of @embed: the file's
// @extern(embed), and type=text for a prompt.
func allowEmbeds(file *ast.File, err error) (*ast.File, error) {
	if err != nil {
		return file, err
	}
	embeds := attributes(file, "embed")
	for _, attr := range embeds {
		_, body := attr.Split()
		if !slices.ContainsFunc([]string{"type=", ".json", ".yaml", ".yml", ".toml"}, func(s string) bool { return strings.Contains(body, s) }) {
			attr.Text = "@embed(" + body + ",type=text)"
		}
	}
	if len(embeds) > 0 && len(attributes(file, "extern")) == 0 {
		file.Decls = slices.Insert(file.Decls, 0, ast.Decl(&ast.Attribute{Text: "@extern(embed)"}))
	}
	return file, nil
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

// Declared returns those of the key=value tags that the file at path has a @tag for.
func Declared(path string, tags []string) []string {
	if len(tags) == 0 {
		return nil
	}
	text, _ := Read(path, new(diag.List))
	file, err := parser.ParseFile(path, text)
	if err != nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(tags), func(tag string) bool {
		key, _, _ := strings.Cut(tag, "=")
		return !slices.Contains(tagNames(file), key)
	})
}

// tagNames returns the keys and shorthands that -t can set.
func tagNames(file *ast.File) []string {
	var names []string
	for _, attr := range attributes(file, "tag") {
		_, body := attr.Split()
		for i, arg := range strings.Split(body, ",") {
			if short, ok := strings.CutPrefix(strings.TrimSpace(arg), "short="); ok || i == 0 {
				names = append(names, strings.Split(strings.Trim(short, `"`), "|")...)
			}
		}
	}
	return names
}
