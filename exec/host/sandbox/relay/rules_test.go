package relay

import (
	"slices"
	"testing"
)

func TestHostsOpenOnlyTheirPorts(t *testing.T) {
	var rules Rules
	for _, entry := range []string{"Example.test.", "example.test:22", "*.cdn.test", "*-api.test:8443"} {
		host, err := ParseHost(entry)
		if err != nil {
			t.Fatal(err)
		}
		rules.Hosts = append(rules.Hosts, host)
	}
	for name, want := range map[string][]int{
		"example.test": {22, 80, 443}, "a.example.test": nil, "example.test.other.test": nil,
		"a.b.cdn.test": {80, 443}, "cdn.test": nil, "othercdn.test": nil, "eu-api.test": {8443},
	} {
		if got := rules.PortsOf(name); !slices.Equal(got, want) {
			t.Errorf("%s has the ports %v, want %v", name, got, want)
		}
	}
}

func TestWhatIsNoHostIsRefused(t *testing.T) {
	for _, entry := range []string{
		"", "a b", "https://example.test", "example.test/path",
		"example.test:0", "example.test:70000", "[2001:db8::1]:443",
	} {
		if _, err := ParseHost(entry); err == nil {
			t.Errorf("%q was taken for a host", entry)
		}
	}
}
