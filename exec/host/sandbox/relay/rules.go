package relay

import (
	"fmt"
	"net"
	"net/netip"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/http/httpproxy"
)

// Rules say what a box may reach.
type Rules struct {
	Hosts []Host
	// Local are ports of the machine's loopback.
	Local []int
	// Proxy is how the user's own programs reach the hosts.
	Proxy httpproxy.Config
}

// Host is a name, an address, or a pattern such as *.example.com, with the ports that are open on it.
type Host struct {
	Name  string
	Ports []int
}

// ParseHost reads NAME or NAME:PORT. With no port it means the two of the web.
func ParseHost(entry string) (Host, error) {
	host := Host{Name: entry, Ports: []int{80, 443}}
	if name, port, err := net.SplitHostPort(entry); err == nil {
		number, err := strconv.ParseUint(port, 10, 16)
		if err != nil || number == 0 {
			return host, fmt.Errorf("%q is not NAME or NAME:PORT", entry)
		}
		host = Host{Name: name, Ports: []int{int(number)}}
	}
	host.Name = strings.ToLower(strings.TrimSuffix(host.Name, "."))
	if address, err := netip.ParseAddr(host.Name); err == nil {
		if address.Is6() && !address.IsLoopback() {
			return host, fmt.Errorf("the IPv6 address %s has to be given by its name", address)
		}
		return host, nil
	}
	if host.Name == "" || strings.Trim(host.Name, "abcdefghijklmnopqrstuvwxyz0123456789._*-") != "" {
		return host, fmt.Errorf("%q is not a host's name, such as example.com or *.example.com:8443", entry)
	}
	return host, nil
}

// IsLocal reports whether the host is the machine's own loopback.
func (h Host) IsLocal() bool {
	address, err := netip.ParseAddr(h.Name)
	return h.Name == "localhost" || err == nil && (address.IsLoopback() || address.IsUnspecified())
}

func (h Host) String() string {
	if len(h.Ports) == 1 {
		return net.JoinHostPort(h.Name, strconv.Itoa(h.Ports[0]))
	}
	return h.Name
}

// covers reports whether name is the host's, or fits its pattern, in which a star stands for any text.
func (h Host) covers(name string) bool {
	before, after, isPattern := strings.Cut(h.Name, "*")
	if !isPattern {
		return name == h.Name
	}
	return len(name) > len(before)+len(after) && strings.HasPrefix(name, before) && strings.HasSuffix(name, after)
}

// PortsOf returns the ports that are open on the host with this name.
func (r Rules) PortsOf(name string) []int {
	var ports []int
	for _, host := range r.Hosts {
		if host.covers(name) {
			ports = append(ports, host.Ports...)
		}
	}
	slices.Sort(ports)
	return slices.Compact(ports)
}
