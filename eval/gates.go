package eval

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"phax.dev/phax/eval/dag"
	"phax.dev/phax/eval/tree"
)

const defaultProfile = "default"

// gateProfiles are the project's gates, before a plan chooses among them.
type gateProfiles struct {
	Root profiles
	// Shared names the profiles that the repository's own file defines.
	Shared     []string
	Workspaces []workspace
}

type profiles map[string][]dag.Gate

func (p profiles) names() []string { return slices.Sorted(maps.Keys(p)) }

type workspace struct {
	Dir      string
	Profiles profiles
}

func (c *compiler) gateProfiles(config *tree.Node, shared []string) gateProfiles {
	read := func(n *tree.Node) profiles {
		all := profiles{}
		for _, profile := range n.Get("gateProfiles").All() {
			var gates []dag.Gate
			decode(c, profile, &gates)
			all[profile.Key] = gates
		}
		return all
	}
	all := gateProfiles{Root: read(config), Shared: shared}
	for _, n := range config.Get("workspaces").All() {
		if dir := n.Get("path"); c.inRepo(dir) {
			all.Workspaces = append(all.Workspaces, workspace{path.Clean(dir.Text()), read(n)})
		}
	}
	return all
}

// choose returns the gates for a plan: its profile's, then each workspace's.
func (g gateProfiles) choose(plan *tree.Node, c *compiler) []dag.Gate {
	asked, known := plan.Get("gateProfile"), g.Root.names()
	for _, w := range g.Workspaces {
		known = append(known, w.Profiles.names()...)
	}
	if asked.Valid() && !slices.Contains(known, asked.Text()) {
		tree.Unknown(asked, "gate profile", unique(known), &c.found)
		return nil
	}
	pick := func(wanted string, names []string) string {
		switch {
		case slices.Contains(names, wanted):
			return wanted
		case slices.Contains(names, defaultProfile) || len(names) == 0:
			return defaultProfile
		case len(names) > 1:
			c.found.Errorf(plan.Pos(), "the project has the gate profiles %s: "+
				"name one in the plan's gateProfile, or call one %q",
				strings.Join(names, ", "), defaultProfile)
		}
		return names[0]
	}
	// A user's layer has no say in which of the repository's profiles holds, or it could switch gates off.
	names := g.Shared
	if _, ok := g.Root[asked.Text()]; ok || len(names) == 0 {
		names = g.Root.names()
	}
	name := pick(asked.Text(), names)
	gates := slices.Clone(g.Root[name])
	if asked == nil && name != defaultProfile {
		gates = append(gates, g.Root[defaultProfile]...)
	}
	for _, w := range g.Workspaces {
		for _, gate := range w.Profiles[pick(cmp.Or(asked.Text(), name), w.Profiles.names())] {
			if w.Dir != "." {
				gate.Dir = w.Dir
			}
			gates = append(gates, gate)
		}
	}
	return gates
}
