package sandbox

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"phax.dev/phax/eval/dag"
	"phax.dev/phax/exec/fault"
	"phax.dev/phax/exec/host/proc"
	"phax.dev/phax/exec/host/sandbox/door"
	"phax.dev/phax/exec/host/sandbox/relay"
)

// cliLayout is the layout of an agent's CLI: that of its commands, with its login.
type cliLayout struct {
	view
	// own are the places that only the CLI has.
	own []place
	// commands is the view of its commands.
	commands *view
	doorBin  string
	// network is nil for the machine's own.
	network *relay.Rules
}

func (s *Sandbox) layOutCLI(needs Needs) (*cliLayout, error) {
	l := s.layout
	folders := private(s.policy.Private)
	c := &cliLayout{view: l.clone(), commands: &l.view, doorBin: door.Bin(s.doorDir())}
	if needs.HandsOver {
		// The CLI's own program may be installed there, and must be as the user has it.
		for i, p := range c.places {
			if p.access == environment {
				c.places[i].access = readOnly
			}
		}
	}
	if err := errors.Join(os.MkdirAll(folders.cli(), 0o700), s.furnishCLIHome(needs)); err != nil {
		return nil, err
	}
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	// To connect to the door's socket counts as writing.
	c.add(folders.cli(), writable, "")
	c.add(self, readOnly, "")
	for _, path := range needs.Write {
		c.add(path, writable, l.locator.short(path))
	}
	for _, path := range needs.Read {
		// Landlock could guard a part of a folder only by refusing all new files in it,
		// and a refreshed login would then be lost.
		inWritable := s.walls.strength() == Fence && c.accessTo(resolve(path)) == writable
		if !within(l.home, resolve(path)) && !inWritable {
			c.add(path, readOnly, l.locator.short(path))
		}
	}
	for _, p := range c.own {
		if !slices.Contains(s.cliPaths, p.path) {
			s.cliPaths = append(s.cliPaths, p.path)
		}
	}
	if s.policy.Security.Mode == dag.Isolated {
		c.network, err = s.serviceNetwork(needs)
	}
	return c, err
}

func (c *cliLayout) add(path string, kind access, usual string) {
	p := place{path: c.reach(path), access: kind, usual: usual}
	if p.path == "" {
		return
	}
	c.own = append(c.own, p)
	if kind == writable {
		c.open(p)
	} else {
		c.set(p)
	}
}

func (s *Sandbox) furnishCLIHome(needs Needs) error {
	home := private(s.policy.Private).cliHome()
	if err := os.MkdirAll(home, 0o700); err != nil {
		return err
	}
	if !needs.HandsOver {
		if err := s.layout.furnish(home, false); err != nil {
			return err
		}
	}
	root, err := os.OpenRoot(home)
	if err != nil {
		return err
	}
	for _, path := range needs.Copy {
		content, err := os.ReadFile(path)
		name, _ := filepath.Rel(s.layout.locator.home, path)
		if err == nil && filepath.IsLocal(name) {
			writeIn(root, name, content)
		}
	}
	return root.Close()
}

// serviceNetwork lets the CLI reach its service and, if its commands share its sandbox, what they may.
func (s *Sandbox) serviceNetwork(needs Needs) (*relay.Rules, error) {
	rules := &relay.Rules{Proxy: s.layout.proxy(slices.Concat(needs.Inherited, needs.Env))}
	if !needs.HandsOver {
		rules.Local = s.layout.network.Local
	}
	// An MCP server that runs beside the CLI gets the hosts that commands do.
	if !s.policy.cutsOffAgent() {
		rules.Hosts = slices.Clone(s.layout.network.Hosts)
	}
	for _, domain := range needs.Domains {
		host, err := relay.ParseHost(domain)
		if err != nil {
			return nil, fault.New(fault.Preflight, "isolated mode cannot let the agent reach its service: %v", err)
		}
		rules.Hosts = append(rules.Hosts, host)
	}
	return rules, nil
}

// loaders are the variables by which a program loads code. They must not lead to what an agent can write.
var loaders = dag.Names{
	"NODE_{OPTIONS,PATH}", "BUN_OPTIONS", "{,DY}LD_*", "PYTHON{PATH,HOME,STARTUP}",
	"BASH_ENV", "ENV", "ZDOTDIR",
}

// env returns the CLI's environment, given that of its commands.
func (c *cliLayout) env(needs Needs, commands []string, root string) []string {
	if !needs.HandsOver {
		kept := without(needs.Inherited, func(name, _ string) bool { return !needs.Keeps(name) })
		return slices.Concat(commands, kept)
	}
	env := without(needs.Inherited, func(name, value string) bool {
		leadsToWork := strings.Contains(value, root) || strings.Contains(value, "./")
		isUnreachableProxy := c.network != nil && isProxyVariable(name)
		return loaders.Match(name) && leadsToWork || strings.HasPrefix(name, "XDG_") || isUnreachableProxy
	})
	path := slices.DeleteFunc(filepath.SplitList(proc.Getenv(env, "PATH")), func(dir string) bool {
		a := c.commands.accessTo(resolve(dir))
		return !filepath.IsAbs(dir) || a == checkout || a == cache
	})
	return append(env,
		"PATH="+strings.Join(append([]string{c.doorBin}, path...), ":"),
		"HOME="+proc.Getenv(commands, "HOME"), "TMPDIR="+proc.Getenv(commands, "TMPDIR"),
	)
}

// Installation returns the paths that a CLI's Needs must read for its program to run.
func Installation(program string) []string {
	home, _ := os.UserHomeDir()
	return append(installation(resolve(program), resolve(home)), program)
}
