// Package secret finds credentials in text, to mask them in logs and to stop a push.
package secret

import (
	"bytes"
	"encoding/binary"
	"os"
	"strings"
	"sync"
)

// mask takes a secret's place. It needs no escaping in JSON.
const mask = "[masked]"

// Masker knows the common shapes of tokens, and the values of this user's own.
// It is safe for concurrent use.
type Masker struct {
	// rules are grouped by the hash of their first three bytes. The text is mostly
	// rejected by starts alone, at one lookup a byte.
	rules  map[uint16][]rule
	starts [1 << 16]bool
	// reach is the length of the longest possible match.
	reach int
}

// Finding is a secret at text[Start:End].
type Finding struct {
	Kind  string `json:"kind"`
	Start int    `json:"start"`
	End   int    `json:"end"`
}

// Default returns the masker for phax's own environment.
func Default() *Masker { return defaultMasker() }

var defaultMasker = sync.OnceValue(func() *Masker { return New(os.Environ()) })

// New returns a masker that also knows the secrets in env and in the given files of
// NAME=value lines. Files that cannot be read are skipped.
func New(env []string, files ...string) *Masker {
	m := &Masker{rules: map[uint16][]rule{}, reach: longestToken}
	for _, r := range append(valueRules(env, files), shapes()...) {
		h := hash([]byte(r.prefix + "\x00"))
		m.rules[h] = append(m.rules[h], r)
		m.starts[h] = true
		m.reach = max(m.reach, len(r.prefix))
	}
	return m
}

// hash reads four bytes and hashes the first three.
func hash(p []byte) uint16 {
	return uint16(binary.LittleEndian.Uint32(p) << 8 * 2654435761 >> 16)
}

// String returns s with its secrets masked.
func (m *Masker) String(s string) string {
	var out strings.Builder
	w := m.Writer(&out)
	_, _ = w.Write([]byte(s)) // a Builder does not fail
	_ = w.Close()
	return out.String()
}

// Scan returns what is almost surely a secret in text, in order. It leaves out some of
// what String masks: placeholders, and passwords that are plain words.
func (m *Masker) Scan(text string) []Finding {
	var found []Finding
	s := scanner{Masker: m}
	data := []byte(text)
	s.scan(data, 0, len(data), func(r rule, start, end int) {
		last := len(found) - 1
		switch {
		case r.kind == privateKey && last >= 0 && found[last].Kind == privateKey && start-found[last].End < keyLineGap:
			found[last].End = end
		case r.kind == privateKey || !r.weak && !placeholder(data[start:end]):
			found = append(found, Finding{r.kind, start, end})
		}
	})
	return found
}

// placeholder reports whether a token is made up, like the ones in manuals and tests.
func placeholder(token []byte) bool {
	lower := bytes.ToLower(token)
	for _, word := range []string{"xxxxxx", "your-", "your_", "placeholder", "changeme"} {
		if bytes.Contains(lower, []byte(word)) {
			return true
		}
	}
	return false
}
