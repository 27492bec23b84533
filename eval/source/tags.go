package source

import (
	"slices"
	"strings"

	"cuelang.org/go/cue/ast"
	"cuelang.org/go/cue/parser"

	"phax.dev/phax/eval/diag"
)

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
