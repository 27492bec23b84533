// Package secret finds credentials in text, to mask them in logs and to stop a push.
package secret

import (
	"encoding/binary"
	"os"
	"slices"
	"strings"
	"sync"
)

// Mask takes a secret's place. It needs no escaping in JSON.
const Mask = "[masked]"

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
// settings. Files that cannot be read are skipped.
func New(env []string, files ...string) *Masker { return OfProject(env, nil, files) }

// OfProject is New that also knows the secrets among the VAR=x words of commands.
func OfProject(env, words, files []string) *Masker {
	return newMasker(environmentRules(env), assignmentRules(words), fileRules(files), shapes())
}

// OfAssignments returns a masker that also knows the secrets among the VAR=x words of commands. A value that is
// a plain word counts only after its name, so that the ids and keys of a stored file are left alone.
func OfAssignments(words []string) *Masker {
	if len(words) == 0 {
		return shapesOnly()
	}
	isPlain := func(r rule) bool { return r.shown == 0 && !random(r.prefix) }
	return newMasker(slices.DeleteFunc(assignmentRules(words), isPlain), shapes())
}

var (
	shapes     = sync.OnceValue(func() []rule { return slices.Concat(tokenRules(), announcedRules()) })
	shapesOnly = sync.OnceValue(func() *Masker { return newMasker(shapes()) })
)

func newMasker(lists ...[]rule) *Masker {
	m := &Masker{rules: map[uint16][]rule{}}
	for _, rules := range lists {
		for _, r := range rules {
			h := hash([]byte(r.prefix + "\x00"))
			m.rules[h] = append(m.rules[h], r)
			m.starts[h] = true
			// One match may announce another.
			m.reach = max(m.reach, 2*(len(r.prefix)+longestToken))
		}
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

// Replace returns text with what with returns in the place of each secret that String would mask.
func (m *Masker) Replace(text []byte, with func(secret []byte) []byte) []byte {
	var out []byte
	done := 0
	s := scanner{Masker: m}
	s.scan(text, 0, len(text), func(_ string, start, end int) {
		out = append(out, text[done:start]...)
		out = append(out, with(text[start:end])...)
		done = end
	})
	if done == 0 {
		return text
	}
	return append(out, text[done:]...)
}

// Scan returns what is almost surely a secret in text, in order. It leaves out some of
// what String masks: placeholders, and passwords that are plain words.
func (m *Masker) Scan(text string) []Finding {
	var found []Finding
	s := scanner{Masker: m, sureOnly: true}
	s.scan([]byte(text), 0, len(text), func(kind string, start, end int) {
		last := len(found) - 1
		if kind == privateKey && last >= 0 && found[last].Kind == privateKey && start-found[last].End < keyLineGap {
			found[last].End = end
		} else {
			found = append(found, Finding{kind, start, end})
		}
	})
	return found
}
