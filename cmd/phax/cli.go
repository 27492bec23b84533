package main

import (
	"cmp"
	_ "embed"
	"io"
	"slices"
	"strings"

	"github.com/alecthomas/kong"
)

// version is set by the linker in a release.
var version = "dev"

// cli is the whole command line. Each area lists its commands in a commands_*.go file.
type cli struct {
	globals
	planCommands     `group:"plan"`
	runCommands      `group:"run"`
	viewCommands     `group:"look"`
	traceCommands    `group:"look"`
	reviewCommands   `group:"review"`
	setupCommands    `group:"setup"`
	providerCommands `group:"setup"`
	toolCommands     `group:"setup"`
}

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

func newParser(root *cli) *kong.Kong {
	return kong.Must(root,
		kong.Name("phax"),
		kong.Description("A build system for coding agents."),
		kong.Vars{"version": "phax " + version, "schemas": strings.Join(jsonSchemaNames(), ",")},
		kong.ConfigureHelp(kong.HelpOptions{Compact: true, NoExpandSubcommands: true, FlagsLast: true}),
		kong.PostBuild(arrange),
	)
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
