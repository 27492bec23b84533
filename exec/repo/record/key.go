package record

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
)

// Key is a cache key as readable lines, so that it can explain a rebuild.
type Key []Line

// Line is one input of a key. Its Name is unique in the key.
type Line struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

// Add appends a line, unless the value is empty: a field that a later version
// adds then leaves the keys of plans that do not use it as they were.
func (k *Key) Add(name, value string) {
	if value != "" {
		*k = append(*k, Line{name, value})
	}
}

// Sum returns the key's digest.
func (k Key) Sum() string {
	var parts []string
	for _, line := range k {
		parts = append(parts, line.Name, line.Value)
	}
	return Digest(parts...)
}

// Differences names the lines that k and other do not share.
func (k Key) Differences(other Key) []string {
	var names []string
	for _, line := range slices.Concat(k, other) {
		if (!slices.Contains(k, line) || !slices.Contains(other, line)) && !slices.Contains(names, line.Name) {
			names = append(names, line.Name)
		}
	}
	return names
}

// Digest returns a short name for a list of texts, or "" if they are all empty.
func Digest(parts ...string) string {
	if !slices.ContainsFunc(parts, func(part string) bool { return part != "" }) {
		return ""
	}
	h := sha256.New()
	for _, part := range parts {
		_, _ = fmt.Fprintf(h, "%d:%s", len(part), part)
	}
	return hex.EncodeToString(h.Sum(nil)[:16])
}
