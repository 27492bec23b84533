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
func (Adapter) Describe(job providers.Job) (providers.Process, error) {
	d := job.CLI.Declared
	p := providers.Process{Login: job.KeyLogin(), Session: job.Session.ID, Files: map[string][]byte{}}
	words := slices.Clone(d.Args)
	if job.Session.ID != "" {
		words = append(words, d.Resume...)
	} else {
		words = append(words, d.Start...)
		if mentions(d.Start, "{session}") {
			p.Session = uuid.NewString()
		}
	}
	if job.Effort != "" {
		words = append(words, d.Effort...)
	}
	access, field := accessWords(d, job.Access)
	if access == nil && job.Access != providers.ReadWrite {
		return p, errors.New("its declaration has no " + field + " arguments, which this call needs")
	}
	words = append(words, access...)
	if job.Restricted() {
		// A declaration cannot list servers, so the modes that would are met by having none.
		if job.Security.MCP.Mode != dag.MCPProviderDefault || job.Access != providers.ReadWrite {
			words = append(words, d.NoMCP...)
			p.Limits.MCPEnforced = len(d.NoMCP) > 0
		}
		words = append(words, d.NoWeb...)
		p.Limits.WebOff = len(d.NoWeb) > 0
	}
	if !mentions(words, "{prompt}") {
		p.Stdin = job.SchemaPrompt()
	}
	fill := placeholders(job, p.Session)
	p.Argv, p.Env = command(job, fill, words)
	for name, content := range d.Files {
		p.Files[name] = []byte(fill.Replace(content))
	}
	p.Reader = &reader{job: job, session: p.Session}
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
func (Adapter) Interactive(job providers.Job) (argv, env []string) {
	d := job.CLI.Declared
	words := slices.Clone(d.Interactive)
	if job.Session.ID != "" {
		words = append(words, d.Resume...)
	}
	if job.Prompt != "" {
		words = append(words, d.InteractivePrompt...)
	}
	return command(job, placeholders(job, job.Session.ID), words)
}

// placeholders replaces in one pass, so that a value which looks like a placeholder stays text.
func placeholders(job providers.Job, session string) *strings.Replacer {
	return strings.NewReplacer("{model}", job.Model, "{effort}", job.Effort,
		"{session}", session, "{dir}", job.Dir, "{files}", job.Files, "{prompt}", job.SchemaPrompt())
}

func command(job providers.Job, fill *strings.Replacer, words []string) (argv, env []string) {
	argv = []string{job.CLI.Executable}
	for _, word := range words {
		argv = append(argv, fill.Replace(word))
	}
	for _, name := range slices.Sorted(maps.Keys(job.CLI.Declared.Env)) {
		env = append(env, name+"="+fill.Replace(job.CLI.Declared.Env[name]))
	}
	return argv, env
}

func mentions(words []string, placeholder string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(word, placeholder) })
}
