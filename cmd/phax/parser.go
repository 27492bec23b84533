package main

import (
	"cmp"
	_ "embed"
	"io"
	"reflect"
	"slices"
	"strings"

	"github.com/alecthomas/kong"

	"phax.dev/phax/cmd/internal/scaffold"
)

// version is set by the linker in a release.
var version = "dev"

type globals struct {
	Verbose bool             `help:"Log every transition, agent call and gate to stderr."`
	Trace   bool             `help:"Write the same events to the run's semantic.jsonl."`
	Version kong.VersionFlag `help:"Print the version."`
	Usage   usageFlag        `help:"Print every command and flag as a usage spec, in KDL."`
}

// section is a heading of the help. It starts with the commands that it names, and goes on with the rest of its group.
type section struct {
	key, title string
	first      []string
}

var sections = []section{
	{"start", "Get started", []string{"init", "plan", "run", "status", "publish-pr"}},
	{"plan", "Write plans", []string{"vet", "graph", "why"}},
	{"run", "Steer a run", nil},
	{"look", "Look at runs", []string{"ls", "logs", "trace", "path"}},
	{"review", "Review and share", nil},
	{"setup", "Set up", []string{"doctor", "config"}},
}

// arrange puts the commands under their headings, in order. One whose group has no section comes last.
func arrange(k *kong.Kong) error {
	type place struct{ section, rank int }
	places := map[*kong.Node]place{}
	for _, c := range k.Model.Children {
		i := slices.IndexFunc(sections, func(s section) bool { return slices.Contains(s.first, c.Name) })
		if i < 0 {
			i = slices.IndexFunc(sections, func(s section) bool { return s.key == c.Group.Key })
		}
		if i < 0 {
			i = len(sections) - 1
		}
		s := sections[i]
		c.Group = &kong.Group{Key: s.key, Title: s.title + ":"}
		places[c] = place{i, cmp.Or(slices.Index(s.first, c.Name)+1, len(s.first)+1)}
	}
	slices.SortStableFunc(k.Model.Children, func(a, b *kong.Node) int {
		return cmp.Or(places[a].section-places[b].section, places[a].rank-places[b].rank)
	})
	return nil
}

// newParser returns a parser of all commands.
func newParser(root *commandLine) *kong.Kong {
	return kong.Must(root, append(parserOptions(), kong.PostBuild(arrange))...)
}

func wholeGrammar() *kong.Application { return newParser(&commandLine{}).Model }

// parserFor returns a parser for a command line that starts with first, and where it puts the global flags.
// To model all commands would take longer than most of them do, so it models only the one named, if it can.
func parserFor(first string) (*kong.Kong, *globals) {
	letters := func(name string) string { return strings.ToLower(strings.ReplaceAll(name, "-", "")) }
	fields := []reflect.StructField{{Name: "Globals", Type: reflect.TypeFor[globals](), Tag: `embed:""`}}
	for area := range reflect.TypeFor[commandLine]().Fields() {
		for f := range area.Type.Fields() {
			if _, isCommand := f.Tag.Lookup("cmd"); isCommand && letters(cmp.Or(f.Tag.Get("name"), f.Name)) == letters(first) {
				fields = append(fields, reflect.StructField{Name: f.Name, Type: f.Type, Tag: f.Tag})
			}
		}
	}
	if named := len(fields) > 1 && first[0] != '-'; !named && first != "--version" {
		var root commandLine
		return newParser(&root), &root.globals
	}
	root := reflect.New(reflect.StructOf(fields))
	return kong.Must(root.Interface(), parserOptions()...), root.Elem().Field(0).Addr().Interface().(*globals)
}

func parserOptions() []kong.Option {
	return []kong.Option{
		kong.Name("phax"),
		kong.Description("A build system for coding agents."),
		kong.Vars{"version": "phax " + version, "schemas": strings.Join(scaffold.SchemaNames(), ",")},
		kong.ConfigureHelp(kong.HelpOptions{Compact: true, NoExpandSubcommands: true, FlagsLast: true}),
	}
}

//go:embed phax.usage.kdl
var usageSpec string

type usageFlag bool

// BeforeReset is called by kong, before it asks for a command.
func (usageFlag) BeforeReset(k *kong.Kong) error {
	_, err := io.WriteString(k.Stdout, usageSpec)
	if err == nil {
		k.Exit(0)
	}
	return err
}
