// Package declared is the adapter for any CLI that is described in CUE.
package declared

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/google/uuid"

	"phax.dev/phax/eval/dag"
	"phax.dev/phax/providers"
)

// Adapter implements providers.Adapter.
type Adapter struct{}

// Describe implements providers.Adapter.
func (Adapter) Describe(launch providers.Launch) (providers.Process, error) {
	d := launch.CLI.Declared
	p := providers.Process{Login: launch.KeyLogin(), Session: launch.Session.ID, Files: map[string][]byte{}}
	words := slices.Clone(d.Args)
	if launch.Session.ID != "" {
		words = append(words, d.Resume...)
	} else {
		words = append(words, d.Start...)
		if mentions(d.Start, "{session}") {
			p.Session = uuid.NewString()
		}
	}
	if launch.Effort != "" {
		words = append(words, d.Effort...)
	}
	access, field := accessWords(d, launch.Access)
	if access == nil && launch.Access != providers.ReadWrite {
		return p, errors.New("its declaration has no " + field + " arguments, which this call needs")
	}
	words = append(words, access...)
	if launch.Restricted() {
		// A declaration cannot list servers, so the modes that would are met by having none.
		if launch.Security.MCP.Mode != dag.MCPProviderDefault || launch.Access != providers.ReadWrite {
			words = append(words, d.NoMCP...)
			p.Limits.MCPEnforced = len(d.NoMCP) > 0
		}
		words = append(words, d.NoWeb...)
		p.Limits.WebOff = len(d.NoWeb) > 0
	}
	if !mentions(words, "{prompt}") {
		p.Stdin = launch.SchemaPrompt()
	}
	fill := placeholders(launch, p.Session)
	p.Argv, p.Env = command(launch, fill, words)
	for name, content := range d.Files {
		p.Files[name] = []byte(fill.Replace(content))
	}
	p.Reader = &reader{launch: launch, session: p.Session}
	return p, nil
}

// accessWords returns the arguments for what a call may do, and the field that declares them.
func accessWords(d *dag.Declared, access providers.Access) (words []string, field string) {
	switch access {
	case providers.ReadOnly:
		return d.ReadOnly, "readOnly"
	case providers.NoTools:
		return d.NoTools, "noTools"
	default:
		return d.ReadWrite, "readWrite"
	}
}

// Interactive implements providers.Adapter.
func (Adapter) Interactive(launch providers.Launch) (argv, env []string) {
	d := launch.CLI.Declared
	words := slices.Clone(d.Interactive)
	if launch.Session.ID != "" {
		words = append(words, d.Resume...)
	}
	if launch.Prompt != "" {
		words = append(words, d.InteractivePrompt...)
	}
	return command(launch, placeholders(launch, launch.Session.ID), words)
}

// placeholders replaces in one pass, so that a value which looks like a placeholder stays text.
func placeholders(launch providers.Launch, session string) *strings.Replacer {
	return strings.NewReplacer("{model}", launch.Model, "{effort}", launch.Effort,
		"{session}", session, "{dir}", launch.Dir, "{files}", launch.Files, "{prompt}", launch.SchemaPrompt())
}

func command(launch providers.Launch, fill *strings.Replacer, words []string) (argv, env []string) {
	argv = []string{launch.CLI.Executable}
	for _, word := range words {
		argv = append(argv, fill.Replace(word))
	}
	for _, name := range slices.Sorted(maps.Keys(launch.CLI.Declared.Env)) {
		env = append(env, name+"="+fill.Replace(launch.CLI.Declared.Env[name]))
	}
	return argv, env
}

func mentions(words []string, placeholder string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(word, placeholder) })
}
