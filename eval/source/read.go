// Package source reads users' files and evaluates CUE hermetically.
package source

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"phax.dev/phax/eval/diag"
)

// MaxSize is the limit for one file, in bytes.
const MaxSize = 8 << 20

// Raw returns a file's bytes, within the limit.
func Raw(path string) ([]byte, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = f.Close() }()
	data, err := io.ReadAll(io.LimitReader(f, MaxSize+1))
	if len(data) > MaxSize {
		return nil, fmt.Errorf("the file is over the limit of %d MB", MaxSize>>20)
	}
	return data, err
}

// Read returns a file's text, with no byte-order mark and with LF line ends.
func Read(path string, found *diag.List) (text string, ok bool) {
	text, ok = decode(path, found)
	return strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text), ok
}

// decode returns a file's text, with no byte-order mark.
func decode(path string, found *diag.List) (text string, ok bool) {
	data, err := Raw(path)
	if err == nil {
		data, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	}
	if err != nil {
		if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
			err = pathErr.Err
		}
		found.Errorf(diag.Pos{File: path}, "%v", err)
		return "", false
	}
	if !utf8.Valid(data) || bytes.IndexByte(data, 0) >= 0 {
		found.Errorf(diag.Pos{File: path}, "the file is not UTF-8 text; save it as UTF-8")
		return "", false
	}
	return string(data), true
}

// Finish makes findings ready to show.
func Finish(found diag.List) diag.List {
	return found.Finish(func(path string) string {
		// A pipe would not give its text a second time.
		if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
			return ""
		}
		text, _ := Read(path, new(diag.List))
		return text
	})
}

// Err returns the findings as an error, or nil if none of them is one.
func Err(found diag.List) error {
	if !found.Failed() {
		return nil
	}
	return Finish(found)
}
