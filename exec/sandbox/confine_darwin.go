package sandbox

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"phax.dev/phax/exec/fault"
	"phax.dev/phax/exec/proc"
)

// In a profile, the last rule that matches wins.
const baseProfile = `(version 1)
(allow default)
(deny file-write* appleevent-send lsopen job-creation)
(allow file-write* (literal "/dev/null") (literal "/dev/zero") (literal "/dev/ptmx") (literal "/dev/dtracehelper")
	(subpath "/dev/fd") (regex #"^/dev/tty"))
`

func (p Policy) confine(spec proc.Spec) (proc.Spec, error) {
	argv, err := withProgram(spec)
	if err != nil {
		return spec, err
	}
	l := p.layout()
	var profile strings.Builder
	var params []string
	// Paths travel as parameters, so that none is read as part of the profile.
	add := func(rule string, paths []string) {
		for _, path := range paths {
			name := fmt.Sprint("P", len(params))
			params = append(params, "-D", name+"="+path)
			fmt.Fprintf(&profile, "(%s (subpath (param %q)))\n", rule, name)
		}
	}
	add("allow file-write*", p.writable())
	add("deny file-read-data", l.hidden)
	add("allow file-read-data", append(l.readableInHidden(), resolveAll([]string{p.GitDir, p.Worktree})...))
	spec.Argv = slices.Concat([]string{"/usr/bin/sandbox-exec", "-p", baseProfile + profile.String()}, params, argv)
	return spec, nil
}

func (p Policy) tryConfine(ctx context.Context) error {
	if output, err := p.try(ctx); err != nil {
		return fault.New(fault.Preflight, "secure mode confines commands with sandbox-exec, which does not work here: %v", err).
			Showing(output).Then("start phax outside any other sandbox, or run with --security unsafe")
	}
	return nil
}

func confinement() (mechanism string, gaps []string) {
	return "sandbox-exec", []string{"other processes can be signalled", "Unix sockets, such as Docker's, can be reached"}
}
