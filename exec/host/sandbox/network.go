package sandbox

import (
	"cmp"
	"net"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/net/http/httpproxy"

	"phax.dev/phax/eval/dag"
	"phax.dev/phax/exec/fault"
	"phax.dev/phax/exec/host/proc"
	"phax.dev/phax/exec/host/sandbox/relay"
)

// chooseNetwork works out what the relay lets commands reach.
func (l *layout) chooseNetwork() error {
	asked := l.policy.Security.Network
	if asked.Profile == dag.Open && l.policy.Security.Mode == dag.Isolated {
		const contradiction = "isolated mode lets only listed hosts through, so its network profile cannot be open"
		return fault.New(fault.Preflight, contradiction).
			Then(`set security.network to {profile: "dev-allowlist", allowDomains: [...]} in phax.cue`)
	}
	l.network = relay.Rules{Local: asked.AllowLocal, Proxy: l.proxy(proc.Environ())}
	for _, entry := range slices.Concat(l.tools.Registries, asked.AllowDomains) {
		host, err := relay.ParseHost(entry)
		if err != nil {
			return fault.New(fault.Preflight, "security.network.allowDomains cannot be enforced: %v", err).
				Then("correct it in security.network.allowDomains")
		}
		l.network.Hosts = append(l.network.Hosts, host)
	}
	for _, entry := range l.env {
		if name, value, _ := strings.Cut(entry, "="); l.tools.RegistryEnv.Match(name) {
			l.network.Hosts = append(l.network.Hosts, hostsIn(value)...)
		}
	}
	for _, file := range l.settings {
		l.network.Hosts = append(l.network.Hosts, hostsIn(file.lines...)...)
	}
	for _, name := range l.tools.RegistryFiles {
		lines := readLines(l.locator.expand(name))
		if len(lines) == 0 {
			continue
		}
		hosts := hostsIn(l.sift(name, lines).lines...)
		if !filepath.IsAbs(name) {
			// Anyone may have written a file in the repository, so it must not open a service of the user's.
			mayBeTheUsers := func(h relay.Host) bool { return h.IsLocal() || net.ParseIP(h.Name) != nil }
			hosts = slices.DeleteFunc(hosts, mayBeTheUsers)
		}
		l.network.Hosts = append(l.network.Hosts, hosts...)
	}
	return nil
}

// hostsIn returns the hosts of the web addresses in some texts, each with its one port.
func hostsIn(texts ...string) []relay.Host {
	var hosts []relay.Host
	for _, text := range texts {
		namesXMLSchema := strings.Contains(text, "xmlns") || strings.Contains(text, "schemaLocation")
		if !strings.Contains(text, "://") || namesXMLSchema {
			continue
		}
		for _, address := range patterns().url.FindAllString(text, -1) {
			u, err := url.Parse(address)
			if err != nil || strings.Contains(u.Host, "*") {
				continue
			}
			port := "443"
			if u.Scheme == "http" {
				port = "80"
			}
			if host, err := relay.ParseHost(net.JoinHostPort(u.Hostname(), cmp.Or(u.Port(), port))); err == nil {
				hosts = append(hosts, host)
			}
		}
	}
	return hosts
}

// proxy returns the proxy of a program with the variables env, or else the one in a toolchain's settings.
func (l *layout) proxy(env []string) httpproxy.Config {
	get := func(name string) string {
		return cmp.Or(proc.Getenv(env, name), proc.Getenv(env, strings.ToLower(name)))
	}
	fallback := get("ALL_PROXY")
	for _, file := range l.settings {
		fallback = cmp.Or(fallback, patterns().url.FindString(strings.Join(file.proxies, " ")))
	}
	return httpproxy.Config{
		HTTPProxy:  cmp.Or(get("HTTP_PROXY"), fallback),
		HTTPSProxy: cmp.Or(get("HTTPS_PROXY"), fallback),
		NoProxy:    get("NO_PROXY"),
	}
}

func isProxyVariable(name string) bool {
	return slices.Contains([]string{"HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY"}, strings.ToUpper(name)) ||
		dag.Names{"{NPM_CONFIG,YARN,PIP,CARGO}_{,HTTP_,HTTPS_}PROXY"}.Match(name)
}

// hostNames lists hosts for a person.
func hostNames(hosts []relay.Host) []string {
	var names []string
	for _, host := range hosts {
		names = append(names, strings.TrimSuffix(host.String(), ":443"))
	}
	slices.Sort(names)
	return slices.Compact(names)
}
