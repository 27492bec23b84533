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

// newParser returns a parser of all commands.
func newParser(root *commandLine) *kong.Kong {
	return kong.Must(root, append(parserOptions(), kong.PostBuild(arrange))...)
}

func wholeGrammar() *kong.Application { return newParser(&commandLine{}).Model }

// parserFor returns a parser for a command line that starts with first, and where it puts the global flags.
// To model all commands would take longer than most of them do, so it models only the one named, if it can.
func parserFor(first string) (*kong.Kong, *globals) {
	fields := commandFields(first)
	if len(fields) == 0 && first != "--version" {
		var root commandLine
		return newParser(&root), &root.globals
	}
	globalsField := reflect.StructField{Name: "Globals", Type: reflect.TypeFor[globals](), Tag: `embed:""`}
	fields = slices.Insert(fields, 0, globalsField)
	root := reflect.New(reflect.StructOf(fields))
	flags := root.Elem().Field(0).Addr().Interface().(*globals)
	return kong.Must(root.Interface(), parserOptions()...), flags
}

// commandFields returns the fields of the command table that kong may have named word.
func commandFields(word string) []reflect.StructField {
	if strings.HasPrefix(word, "-") {
		return nil
	}
	// kong makes reset-phase of ResetPhase.
	letters := func(name string) string { return strings.ToLower(strings.ReplaceAll(name, "-", "")) }
	var fields []reflect.StructField
	for area := range reflect.TypeFor[commandLine]().Fields() {
		for f := range area.Type.Fields() {
			_, isCommand := f.Tag.Lookup("cmd")
			if isCommand && letters(cmp.Or(f.Tag.Get("name"), f.Name)) == letters(word) {
				fields = append(fields, reflect.StructField{Name: f.Name, Type: f.Type, Tag: f.Tag})
			}
		}
	}
	return fields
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
