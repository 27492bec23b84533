package agent

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/google/renameio/v2"
)

// writeFolder makes dir hold the given files and links. Other calls may be using it.
func writeFolder(dir string, files map[string][]byte, links map[string]string) error {
	err := os.MkdirAll(dir, 0o700)
	for name, content := range files {
		path := filepath.Join(dir, name)
		current, readErr := os.ReadFile(path)
		if readErr != nil {
			err = errors.Join(err, os.WriteFile(path, content, 0o600))
		} else if !bytes.Equal(current, content) {
			err = errors.Join(err, renameio.WriteFile(path, content, 0o600))
		}
	}
	for name, target := range links {
		path := filepath.Join(dir, name)
		err = errors.Join(err, os.MkdirAll(filepath.Dir(path), 0o700))
		if linkErr := os.Symlink(target, path); !errors.Is(linkErr, fs.ErrExist) {
			err = errors.Join(err, linkErr)
		}
	}
	return err
}

// makeState makes the folders that the CLI keeps its state in, since a sandbox can grant only what exists.
func (p *process) makeState() (err error) {
	for _, entry := range p.launch.CLI.StateWrite {
		if dir := p.launch.StateDir(); dir != "" && strings.HasSuffix(entry, "/") {
			err = errors.Join(err, os.MkdirAll(filepath.Join(dir, entry), 0o700))
		}
	}
	if len(p.MirrorFiles) > 0 {
		err = errors.Join(err, writeFolder(p.launch.Mirror, p.MirrorFiles, p.MirrorLinks))
	}
	return err
}

func digest(text string) string { return fmt.Sprintf("%.4x", sha256.Sum256([]byte(text))) }
