package secret

import (
	"cmp"
	"net/netip"
	"regexp"
	"slices"
	"strings"
	"sync"
)

var piiPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`([\w.%+-]+@[A-Za-z0-9-]+(?:\.[A-Za-z0-9-]+)*\.[A-Za-z]{2,})` +
		`|(\b\d+(?:\.\d+){3,}\b)` +
		`|(-----BEGIN [A-Z ]*` + keyHeader + `)`)
})

// ScanPII returns, in order, all that a person may want to remove before sharing text:
// tokens of a known shape, private-key headers, and e-mail and IPv4 addresses.
func ScanPII(text string) []Finding {
	var found []Finding
	s := scanner{Masker: shapesOnly()}
	s.scan([]byte(text), 0, len(text), func(kind string, start, end int) {
		if kind != privateKey {
			found = append(found, Finding{kind, start, end})
		}
	})
	offset := 0
	for line := range strings.Lines(text) {
		if strings.Contains(line, "@") || strings.Count(line, ".") >= 3 || strings.Contains(line, keyHeader) {
			for _, at := range piiPattern().FindAllStringSubmatchIndex(line, -1) {
				if kind := piiKind(line, at); kind != "" {
					found = append(found, Finding{kind, offset + at[0], offset + at[1]})
				}
			}
		}
		offset += len(line)
	}
	slices.SortFunc(found, func(a, b Finding) int { return cmp.Compare(a.Start, b.Start) })
	return found
}

// piiKind names the group of piiPattern that matched.
func piiKind(line string, at []int) string {
	switch {
	case at[2] >= 0:
		return "email"
	case at[6] >= 0:
		return privateKey
	}
	if _, err := netip.ParseAddr(line[at[0]:at[1]]); err != nil {
		return ""
	}
	return "ipv4"
}
