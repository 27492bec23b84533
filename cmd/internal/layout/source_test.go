package layout_test

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"strings"
	"testing"
)

var root = os.DirFS("../../..")

// sourceFile is a Go file of this module.
type sourceFile struct {
	path      string
	text      string
	syntax    *ast.File
	positions *token.FileSet
}

func (f sourceFile) line(at token.Pos) int { return f.positions.Position(at).Line }

func sourceFiles(t *testing.T) []sourceFile {
	t.Helper()
	var files []sourceFile
	err := fs.WalkDir(root, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if entry.IsDir() && name != "." && !holdsSource(name) {
			return fs.SkipDir
		}
		if path.Ext(name) != ".go" {
			return nil
		}
		file, err := parseFile(name)
		files = append(files, file)
		return err
	})
	if err != nil || len(files) == 0 {
		t.Fatalf("read %d files: %v", len(files), err)
	}
	return files
}

func holdsSource(folder string) bool {
	name := path.Base(folder)
	return name != "testdata" && !strings.ContainsAny(name[:1], "._") && !isOutput(folder)
}

func parseFile(name string) (sourceFile, error) {
	text, err := fs.ReadFile(root, name)
	if err != nil {
		return sourceFile{}, err
	}
	positions := token.NewFileSet()
	syntax, err := parser.ParseFile(positions, name, text, parser.SkipObjectResolution)
	return sourceFile{path: name, text: string(text), syntax: syntax, positions: positions}, err
}
