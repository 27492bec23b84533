// Package bundle gathers what a bug report needs into one archive, with secrets masked.
package bundle

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"io"
	"os"
	"regexp"
	"slices"
	"strings"
	"time"

	"phax.dev/phax/exec/host/secret"
)

// Bundle is a .tar.gz being written. Every file passes through its masker.
type Bundle struct {
	// Names lists the files so far.
	Names []string

	// env and files are where the masker knows its secrets from.
	env, files []string
	masker     *secret.Masker
	home       string
	zip        *gzip.Writer
	tar        *tar.Writer
	err        error
}

// New begins a bundle that masks the secrets in the environment and in the given files, and writes the home folder as ~.
func New(w io.Writer, files []string) *Bundle {
	home, _ := os.UserHomeDir()
	zip := gzip.NewWriter(w)
	return &Bundle{env: os.Environ(), files: files, home: strings.TrimSuffix(home, "/"), zip: zip, tar: tar.NewWriter(zip)}
}

// Add adds a file that may hold commands. The secrets in their VAR=x words, and logins in addresses, are
// masked in it and in all later files. They are found in the text, since a broken config or journal yields no commands.
func (b *Bundle) Add(name, text string) {
	for _, pattern := range []string{`"(\w+=(?:[^"\\]|\\.)+)"`, `(\w+=)'([^']+)'`, `(\w+=[^\s"'\\]+)`} {
		for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
			b.env = append(b.env, strings.Join(match[1:], ""))
		}
	}
	for _, match := range regexp.MustCompile(`://(?:[^/\s":@]*:)?([^/\s"@]+)@`).FindAllStringSubmatch(text, -1) {
		b.env = append(b.env, "PASSWORD="+match[1])
	}
	slices.Sort(b.env)
	b.env = slices.Compact(b.env)
	b.masker = secret.New(b.env, b.files...)
	b.write(name, text)
}

// write keeps a failure for Close.
func (b *Bundle) write(name, text string) {
	if text = b.masker.String(text); b.home != "" {
		text = strings.ReplaceAll(text, b.home+"/", "~/")
	}
	if b.err == nil {
		b.err = b.tar.WriteHeader(&tar.Header{Name: "phax-bug/" + name, Mode: 0o600, Size: int64(len(text)), ModTime: time.Now().Truncate(time.Second)})
	}
	if b.err == nil {
		_, b.err = io.WriteString(b.tar, text)
	}
	b.Names = append(b.Names, name)
}

// AddJSON adds a value as a file.
func AddJSON[T any](b *Bundle, name string, value T) {
	var text bytes.Buffer
	enc := json.NewEncoder(&text)
	enc.SetIndent("", "  ")
	b.err = errors.Join(b.err, enc.Encode(value))
	b.Add(name, text.String())
}

// Close ends the archive, and returns the first failure to write it.
func (b *Bundle) Close() error { return errors.Join(b.err, b.tar.Close(), b.zip.Close()) }
