package remote

import (
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"phax.dev/phax/eval/dag"
	"phax.dev/phax/exec/fault"
	"phax.dev/phax/exec/work"
	"phax.dev/phax/providers"
)

// localise gives a job this machine's settings in place of any that it came with,
// and refuses one that would be less confined than the worker's own profile.
func (w *Worker) localise(job *work.Job) error {
	for _, name := range []string{job.Run, job.Node.ID, job.Plan.Name} {
		if !isFolderName(name) {
			return fault.New(fault.Preflight, "%q is not a name that a plan can have", name)
		}
	}
	if len(job.Parents) == 0 || job.Route == nil && job.NoAgent == nil && job.Phase.Prompt != "" {
		return fault.New(fault.Preflight, "the job is not complete")
	}
	own := w.Config
	if excess := beyondFloor(job.Config.Security, own.Security); excess != "" {
		return fault.New(fault.Preflight, "the run asks for %s, "+
			"which the worker's security profile %s does not allow: "+
			"ask for less, or allow it with the workers' own --security and config.cue", excess, own.Security.Profile)
	}
	job.Config.Home = own.Home
	job.Config.GateJobs = own.GateJobs
	job.Config.Security.Logins = own.Security.Logins
	if job.Escalation != nil && w.reroute(job.Escalation) != nil {
		job.Escalation = nil
	}
	if job.Route != nil {
		if err := w.reroute(job.Route); err != nil {
			job.NoAgent = fault.From(err)
		}
	}
	return nil
}

func isFolderName(name string) bool {
	isSeparator := func(r rune) bool { return r <= ' ' || r == '/' }
	return filepath.IsLocal(name) && name != "." && !strings.ContainsFunc(name, isSeparator)
}

// reroute has a route start the provider's program the way this machine does.
func (w *Worker) reroute(route *providers.Route) error {
	provider := w.Routing.Providers[route.Provider]
	route.CLI = provider.CLI
	if !provider.Enabled {
		return fault.New(fault.Preflight, "the provider %s is not enabled in the worker's providers.cue",
			route.Provider)
	}
	return nil
}

// beyondFloor names something that asked allows and floor does not, or returns "".
func beyondFloor(asked, floor dag.Security) string {
	// Each list goes from the least confined to the most.
	modes := []dag.Mode{dag.Unsafe, dag.Secure, dag.Isolated}
	networks := []dag.NetworkProfile{dag.Open, dag.DevAllowlist, dag.ProviderOnly}
	switch {
	case slices.Index(modes, asked.Mode) < slices.Index(modes, floor.Mode):
		return fmt.Sprintf("the security mode %s", asked.Mode)
	case floor.Mode == dag.Unsafe:
		return ""
	case slices.Index(networks, asked.Network.Profile) < slices.Index(networks, floor.Network.Profile):
		return fmt.Sprintf("the network profile %s", asked.Network.Profile)
	case asked.MCP.Mode != dag.MCPDisabled && asked.MCP.Mode != floor.MCP.Mode:
		return fmt.Sprintf("the MCP mode %s", asked.MCP.Mode)
	case floor.Network.Profile == dag.Open:
		asked.Network.AllowDomains, asked.Network.AllowLocal = nil, nil
	}
	for _, list := range []struct {
		name         string
		asked, floor []string
	}{
		{"allowWrite", asked.AllowWrite, floor.AllowWrite},
		{"allowRead", asked.AllowRead, floor.AllowRead},
		{"passEnv", asked.PassEnv, floor.PassEnv},
		{"allowDomains", asked.Network.AllowDomains, floor.Network.AllowDomains},
		{"allowLocal", ports(asked), ports(floor)},
		{"mcp.allow", asked.MCP.Allow, floor.MCP.Allow},
	} {
		for _, entry := range list.asked {
			if !slices.Contains(list.floor, entry) {
				return fmt.Sprintf("%q in %s", entry, list.name)
			}
		}
	}
	return ""
}

func ports(s dag.Security) (all []string) {
	for _, port := range s.Network.AllowLocal {
		all = append(all, strconv.Itoa(port))
	}
	return all
}
