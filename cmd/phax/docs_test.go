package main

import (
	"bytes"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/text"
	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"phax.dev/phax/eval"
)

// manualPage is what the tests need of a Markdown file.
type manualPage struct {
	name    string
	blocks  []manualBlock
	spans   []string
	links   []string
	anchors []string
}

// manualBlock is fenced code. Its info is a language and, for a whole file, its kind.
type manualBlock struct{ where, language, kind, text string }

func readManual(t *testing.T) (fs.FS, []manualPage) {
	root := os.DirFS("../..")
	names, err := doublestar.Glob(root, "{*.md,docs/**/*.md}")
	if err != nil || len(names) == 0 {
		t.Fatalf("found %d pages: %v", len(names), err)
	}
	var pages []manualPage
	for _, name := range names {
		source, err := fs.ReadFile(root, name)
		if err != nil {
			t.Fatal(err)
		}
		pages = append(pages, parsePage(name, source))
	}
	return root, pages
}

func parsePage(name string, source []byte) manualPage {
	p := manualPage{name: name}
	punctuation := regexp.MustCompile(`[^\pL\pN _-]`)
	document := goldmark.New(goldmark.WithExtensions(extension.Table)).Parser().Parse(text.NewReader(source))
	_ = ast.Walk(document, func(n ast.Node, entering bool) (ast.WalkStatus, error) {
		if !entering {
			return ast.WalkContinue, nil
		}
		switch n := n.(type) {
		case *ast.FencedCodeBlock:
			if n.Info != nil {
				language, kind, _ := strings.Cut(string(n.Info.Value(source)), " ")
				line := 1 + bytes.Count(source[:n.Info.Segment.Start], []byte("\n"))
				p.blocks = append(p.blocks, manualBlock{
					where:    fmt.Sprintf("%s:%d", name, line),
					language: language,
					kind:     kind,
					text:     string(n.Lines().Value(source)),
				})
			}
		case *ast.CodeSpan:
			p.spans = append(p.spans, string(n.FirstChild().(*ast.Text).Value(source)))
		case *ast.Link:
			p.links = append(p.links, string(n.Destination))
		case *ast.Image:
			p.links = append(p.links, string(n.Destination))
		case *ast.Heading:
			words := punctuation.ReplaceAllString(strings.ToLower(string(n.Lines().Value(source))), "")
			p.anchors = append(p.anchors, strings.ReplaceAll(words, " ", "-"))
		}
		return ast.WalkContinue, nil
	})
	return p
}

// A page's examples share a project, so that a plan may use the config above it.
func TestManualExamplesPassVet(t *testing.T) {
	_, pages := readManual(t)
	stems := map[string]string{
		"plan":      "repo/plans/example",
		"config":    "repo/phax",
		"routing":   "home/model-routing",
		"providers": "home/providers",
	}
	embedded := regexp.MustCompile(`@embed\(file="?([^",)]+)`)
	vetted := 0
	for _, page := range pages {
		dir := t.TempDir()
		t.Setenv("HOME", dir)
		t.Setenv("PHAX_HOME", filepath.Join(dir, "home"))
		write := func(name, content string) {
			must(os.MkdirAll(filepath.Join(dir, path.Dir(name)), 0o755))
			must(os.WriteFile(filepath.Join(dir, name), []byte(content), 0o644))
		}
		write("repo/README.md", "")
		for _, block := range page.blocks {
			stem, whole := stems[block.kind]
			if !whole {
				continue
			}
			_ = os.Remove(filepath.Join(dir, stem+".cue"))
			_ = os.Remove(filepath.Join(dir, stem+".json"))
			name := stem + "." + strings.Replace(block.language, "markdown", "md", 1)
			write(name, block.text)
			for _, match := range embedded.FindAllStringSubmatch(block.text, -1) {
				write(path.Join(path.Dir(name), match[1]), "Some text.")
			}
			project, err := eval.Open(filepath.Join(dir, "repo"), eval.Overrides{})
			if err == nil && block.kind == "plan" {
				_, _, err = project.Plan(filepath.Join(dir, name), nil)
			} else if err == nil {
				_, err = project.Routing()
			}
			vetted++
			if err != nil {
				t.Errorf("%s: %v", block.where, err)
				must(os.Remove(filepath.Join(dir, name)))
			}
		}
	}
	if vetted == 0 {
		t.Error("the manual has no examples")
	}
}

// parseOnly parses a command line and does nothing.
func parseOnly(args []string) error {
	parser := newParser(&commandLine{})
	exited := false
	parser.Stdout = io.Discard
	parser.Exit = func(int) { exited = true }
	_, err := parser.Parse(args)
	// A flag such as --help has done its work, whatever else the line lacks.
	if exited {
		return nil
	}
	return err
}

// phaxLines returns the arguments of each call of phax in a script.
func phaxLines(script string) (lines [][]string, err error) {
	file, err := syntax.NewParser().Parse(strings.NewReader(script), "")
	if err != nil {
		return nil, err
	}
	// A number suits the most flags.
	anything := &expand.Config{
		Env: expand.FuncEnviron(func(name string) string {
			if name == "IFS" {
				return " "
			}
			return "1"
		}),
		CmdSubst:  func(w io.Writer, _ *syntax.CmdSubst) error { _, err := io.WriteString(w, "1"); return err },
		ProcSubst: func(*syntax.ProcSubst) (string, error) { return "1", nil },
	}
	for n := range syntax.Preorder(file) {
		if call, ok := n.(*syntax.CallExpr); ok && len(call.Args) > 1 && call.Args[0].Lit() == "phax" {
			args, err := expand.Fields(anything, call.Args[1:]...)
			if err != nil {
				return nil, err
			}
			lines = append(lines, args)
		}
	}
	return lines, nil
}

func TestManualCommandsParse(t *testing.T) {
	_, pages := readManual(t)
	namesNothing := regexp.MustCompile(`^(unknown flag|unexpected argument [a-z])`)
	parsed := 0
	for _, page := range pages {
		for _, block := range page.blocks {
			if block.language != "sh" && block.language != "bash" {
				continue
			}
			lines, err := phaxLines(block.text)
			if err != nil {
				t.Errorf("%s: %v", block.where, err)
			}
			for _, args := range lines {
				if err := parseOnly(args); err != nil {
					t.Errorf("%s: phax %s: %v", block.where, strings.Join(args, " "), err)
				}
				parsed++
			}
		}
		// In a sentence, a command may leave arguments out. It may not name what is not there.
		for _, span := range page.spans {
			if args, ok := strings.CutPrefix(span, "phax "); ok && !strings.ContainsAny(span, "|[<…") {
				err := parseOnly(strings.Fields(args))
				if err != nil && namesNothing.MatchString(err.Error()) {
					t.Errorf("%s: %s: %v", page.name, span, err)
				}
			}
		}
	}
	if parsed == 0 {
		t.Error("the manual has no commands")
	}
}
