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

// archive is a .tar.gz being written. Every file passes through its masker.
type archive struct {
	// names lists the files so far.
	names []string

	// env and files are where the masker knows its secrets from.
	env, files []string
	masker     *secret.Masker
	home       string
	zip        *gzip.Writer
	tar        *tar.Writer
	err        error
}

// newArchive masks the secrets in the environment and in the given files, and writes the home folder as ~.
func newArchive(w io.Writer, files []string) *archive {
	home, _ := os.UserHomeDir()
	zip := gzip.NewWriter(w)
	return &archive{
		env:   os.Environ(),
		files: files,
		home:  strings.TrimSuffix(home, "/"),
		zip:   zip,
		tar:   tar.NewWriter(zip),
	}
}

// add adds a file that may hold commands. The secrets in their VAR=x words, and logins in addresses, are
// masked in it and in all later files. They are found in the text, since a broken config or journal yields no
// commands.
func (a *archive) add(name, text string) {
	for _, pattern := range []string{`"(\w+=(?:[^"\\]|\\.)+)"`, `(\w+=)'([^']+)'`, `(\w+=[^\s"'\\]+)`} {
		for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
			a.env = append(a.env, strings.Join(match[1:], ""))
		}
	}
	for _, match := range regexp.MustCompile(`://(?:[^/\s":@]*:)?([^/\s"@]+)@`).FindAllStringSubmatch(text, -1) {
		a.env = append(a.env, "PASSWORD="+match[1])
	}
	slices.Sort(a.env)
	a.env = slices.Compact(a.env)
	a.masker = secret.New(a.env, a.files...)
	a.write(name, text)
}

// write keeps a failure for close.
func (a *archive) write(name, text string) {
	text = a.masker.String(text)
	if a.home != "" {
		text = strings.ReplaceAll(text, a.home+"/", "~/")
	}
	if a.err == nil {
		a.err = a.tar.WriteHeader(&tar.Header{
			Name:    "phax-bug/" + name,
			Mode:    0o600,
			Size:    int64(len(text)),
			ModTime: time.Now().Truncate(time.Second),
		})
	}
	if a.err == nil {
		_, a.err = io.WriteString(a.tar, text)
	}
	a.names = append(a.names, name)
}

// addJSON adds a value as a file.
func addJSON[T any](a *archive, name string, value T) {
	var text bytes.Buffer
	enc := json.NewEncoder(&text)
	enc.SetIndent("", "  ")
	a.err = errors.Join(a.err, enc.Encode(value))
	a.add(name, text.String())
}

// close ends the archive, and returns the first failure to write it.
func (a *archive) close() error { return errors.Join(a.err, a.tar.Close(), a.zip.Close()) }
