package eval

import (
	"net"
	"slices"
	"strings"

	"phax.dev/phax/eval/dag"
)

// userLayer is the place of ~/.phax/config.cue among the layers. The others lie in the
// checkout, so a repository that is not the user's can hold them.
const userLayer = 1

// withoutProjectGrants returns asked less what opens a folder, a socket, a port or a variable,
// or starts an MCP server, unless own, the user's own layer, allows that too.
func withoutProjectGrants(asked, own dag.Security) dag.Security {
	kept := asked
	kept.AllowRead = common(asked.AllowRead, own.AllowRead)
	kept.AllowWrite = common(asked.AllowWrite, own.AllowWrite)
	kept.PassEnv = common(asked.PassEnv, own.PassEnv)
	kept.Network.AllowLocal = common(asked.Network.AllowLocal, own.Network.AllowLocal)
	kept.Network.AllowDomains = slices.DeleteFunc(slices.Clone(asked.Network.AllowDomains), func(domain string) bool {
		return opensPort(domain) && !slices.Contains(own.Network.AllowDomains, domain)
	})
	if asked.Network.Profile == dag.Open {
		kept.Network.Profile = own.Network.Profile
	}
	if asked.MCP.Mode != dag.MCPDisabled {
		kept.MCP = own.MCP
	}
	left := kept.Grants()
	kept.Dropped = slices.DeleteFunc(asked.Grants(), func(grant string) bool { return slices.Contains(left, grant) })
	return kept
}

// common returns the items of asked that own has too.
func common[T comparable](asked, own []T) []T {
	return slices.DeleteFunc(slices.Clone(asked), func(item T) bool { return !slices.Contains(own, item) })
}

// opensPort reports whether an entry of allowDomains is more than a web site's name.
func opensPort(domain string) bool {
	hasPort := strings.Contains(domain, ":")
	return hasPort || net.ParseIP(domain) != nil || domain == "*" || strings.HasSuffix(domain, "localhost")
}
