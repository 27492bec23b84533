package git

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
)

// Private is a repository for the programs in a sandbox. It borrows the objects of the user's,
// and has copies of their refs, so that whatever is done to it reaches nothing. phax's own git
// never opens it, since its settings can name programs.
type Private struct {
	repo *Repo
	// dir is the git directory.
	dir string
	// files are the parts that are the same whatever is checked out, by their path in dir.
	files map[string][]byte
}

// Shared returns the folders of Common that a private repository must be able to read.
func Shared() []string { return []string{"objects", "lfs/objects"} }

// Alternates returns the folders of other repositories from which this one borrows objects.
func (r *Repo) Alternates() []string {
	var found []string
	for pending := []string{filepath.Join(r.Common, "objects")}; len(pending) > 0; pending = pending[1:] {
		list, _ := os.ReadFile(filepath.Join(pending[0], "info", "alternates"))
		for line := range strings.Lines(string(list)) {
			dir := strings.TrimSuffix(line, "\n")
			if !filepath.IsAbs(dir) {
				dir = filepath.Join(pending[0], dir)
			}
			if line[0] != '#' && line != "\n" && !slices.Contains(found, dir) {
				found = append(found, dir)
				pending = append(pending, dir)
			}
		}
	}
	return found
}

// NewPrivate describes a private repository in dir. Its programs see the Shared folders below commonAt.
func (r *Repo) NewPrivate(dir, commonAt string, refs RefListing) (*Private, error) {
	config, err := r.config()
	if err != nil {
		return nil, err
	}
	alternates := append([]string{filepath.Join(commonAt, "objects")}, r.Alternates()...)
	p := &Private{repo: r, dir: dir, files: map[string][]byte{
		"config":                  config.forPrivate(),
		"objects/info/alternates": []byte(strings.Join(alternates, "\n") + "\n"),
		"info/exclude":            r.personalRules(config, "exclude", "core.excludesfile", "ignore"),
		"info/attributes":         r.personalRules(config, "attributes", "core.attributesfile", "attributes"),
	}}
	// Without git-crypt's keys, git could not even tell which files have changed.
	keys, _ := fs.Glob(os.DirFS(r.Common), "git-crypt/keys/*")
	for _, name := range append(keys, "shallow") {
		if content, err := os.ReadFile(filepath.Join(r.Common, name)); err == nil {
			p.files[name] = content
		}
	}
	return p, p.copyRefs(refs)
}

// personalRules joins the user's ignore rules or attributes for all repositories to those for this one.
func (r *Repo) personalRules(config Config, name, setting, usualName string) []byte {
	home, _ := os.UserHomeDir()
	global := config.Get(setting)
	if rest, inHome := strings.CutPrefix(global, "~/"); inHome {
		global = filepath.Join(home, rest)
	} else if base := os.Getenv("XDG_CONFIG_HOME"); global == "" && base != "" {
		global = filepath.Join(base, "git", usualName)
	} else if global == "" {
		global = filepath.Join(home, ".config", "git", usualName)
	}
	forAll, _ := os.ReadFile(global)
	forThis, _ := os.ReadFile(filepath.Join(r.Common, "info", name))
	return slices.Concat(forAll, []byte("\n"), forThis)
}

// RefListing waits for the refs that a private repository is to have.
type RefListing func() (string, error)

// ListRefs starts to list the user's branches and tags. The caller must call what it returns.
func (r *Repo) ListRefs(ctx context.Context) RefListing {
	const format = "--format=%(objectname) %(refname) %(symref)"
	listing := sync.OnceValues(func() (string, error) {
		return r.Run(ctx, "for-each-ref", format, "refs/heads", "refs/remotes", "refs/tags")
	})
	go func() { _, _ = listing() }()
	return listing
}

func (p *Private) copyRefs(refs RefListing) error {
	list, err := refs()
	packed := bytes.NewBufferString("# pack-refs with: sorted \n")
	for line := range strings.Lines(list) {
		words := strings.Split(strings.TrimSuffix(line, "\n"), " ")
		id, name, target := words[0], words[1], words[2]
		if target != "" {
			p.files[name] = []byte("ref: " + target + "\n")
		} else {
			fmt.Fprintf(packed, "%s %s\n", id, name)
		}
	}
	p.files["packed-refs"] = packed.Bytes()
	return err
}

// lasting are the entries that Present leaves, or mends in place. The rest is whatever a command left half done.
var lasting = []string{
	"objects", "hooks", "lfs", "info", "git-crypt", "logs", "refs",
	"HEAD", "config", "packed-refs", "index",
}

// Present puts HEAD at head and the user's refs back in place. index is the file to take the index from.
func (p *Private) Present(head ID, index string) error {
	root, err := p.open()
	if err != nil {
		return err
	}
	defer func() { _ = root.Close() }()
	if err := errors.Join(removeAllBut(root, ".", lasting...), removeAllBut(root, "refs", "stash")); err != nil {
		return err
	}
	// A repository with no commit yet has no HEAD to detach.
	headText := cmp.Or(string(head), "ref: refs/heads/main") + "\n"
	err = errors.Join(replace(root, "HEAD", []byte(headText)), makeFolder(root, "hooks"))
	for name, content := range p.files {
		if name == "config" {
			content = p.configAfterSetup(content)
		}
		err = errors.Join(err, replace(root, name, content))
	}
	// It is a copy, since a command could write through a link.
	content, readErr := os.ReadFile(index)
	if readErr != nil {
		return errors.Join(err, root.RemoveAll("index"))
	}
	return errors.Join(err, replace(root, "index", content), keepTime(root, "index", index))
}

// keepTime gives an index the age of its original, from which git tells the entries that it must look at again.
func keepTime(root *os.Root, name, original string) error {
	info, err := os.Stat(original)
	if err != nil {
		return err
	}
	return root.Chtimes(name, info.ModTime(), info.ModTime())
}

// savedConfig lies outside the folder that commands can write.
func (p *Private) savedConfig() string { return filepath.Dir(p.dir) + ".config" }

// KeepConfig makes the settings as they are now, after setup, the ones that Present restores.
func (p *Private) KeepConfig() error {
	root, err := p.open()
	if err != nil {
		return err
	}
	defer func() { _ = root.Close() }()
	if err := os.RemoveAll(p.savedConfig()); err != nil || !isFile(root, "config") {
		return err
	}
	content, err := root.ReadFile("config")
	if err != nil || bytes.Equal(content, p.files["config"]) {
		return err
	}
	return os.WriteFile(p.savedConfig(), content, 0o600)
}

func (p *Private) configAfterSetup(plain []byte) []byte {
	if saved, err := os.ReadFile(p.savedConfig()); err == nil {
		return saved
	}
	return plain
}

// HasStash reports whether a command has left changes in the stash.
func (p *Private) HasStash() bool {
	_, err := os.Lstat(filepath.Join(p.dir, "refs", "stash"))
	return err == nil
}

// Forget drops the stash and the reflogs, which mean nothing to another phase.
func (p *Private) Forget() error {
	root, err := p.open()
	if err != nil {
		return err
	}
	return errors.Join(removeAllBut(root, "refs"), root.RemoveAll("logs"), root.Close())
}

// open returns the git directory as a root, through which no link that a command left can lead out.
func (p *Private) open() (*os.Root, error) {
	parent, err := os.OpenRoot(filepath.Dir(p.dir))
	if err != nil {
		return nil, err
	}
	defer func() { _ = parent.Close() }()
	if err := makeFolder(parent, filepath.Base(p.dir)); err != nil {
		return nil, err
	}
	return parent.OpenRoot(filepath.Base(p.dir))
}

func isFile(root *os.Root, name string) bool {
	info, err := root.Lstat(name)
	return err == nil && info.Mode().IsRegular()
}

// makeFolder makes name a folder that its owner can write, whatever is there.
func makeFolder(root *os.Root, name string) error {
	if name == "." {
		return nil
	}
	if err := makeFolder(root, path.Dir(name)); err != nil {
		return err
	}
	info, err := root.Lstat(name)
	switch {
	case err != nil || !info.IsDir():
		return errors.Join(root.RemoveAll(name), root.Mkdir(name, 0o755))
	case info.Mode()&0o700 != 0o700:
		return root.Chmod(name, 0o755)
	}
	return nil
}

func removeAllBut(root *os.Root, dir string, kept ...string) error {
	if err := makeFolder(root, dir); err != nil {
		return err
	}
	entries, err := fs.ReadDir(root.FS(), dir)
	for _, entry := range entries {
		if !slices.Contains(kept, entry.Name()) {
			err = errors.Join(err, root.RemoveAll(path.Join(dir, entry.Name())))
		}
	}
	return err
}

// replace makes name a plain file with the given content, whatever is there.
func replace(root *os.Root, name string, content []byte) error {
	if writeOver(root, name, content) {
		return nil
	}
	if err := errors.Join(makeFolder(root, path.Dir(name)), root.RemoveAll(name)); err != nil {
		return err
	}
	return root.WriteFile(name, content, 0o644)
}

// writeOver reuses a plain file that has no other name, which is far quicker than making one.
// It reports whether it could.
func writeOver(root *os.Root, name string, content []byte) bool {
	info, err := root.Lstat(name)
	if err != nil || !info.Mode().IsRegular() {
		return false
	}
	hasOtherNames := info.Sys().(*syscall.Stat_t).Nlink != 1
	if hasOtherNames || info.Size() > int64(len(content)) {
		return false
	}
	if current, err := root.ReadFile(name); err != nil || bytes.Equal(current, content) {
		return err == nil
	}
	file, err := root.OpenFile(name, os.O_WRONLY, 0)
	if err != nil {
		return false
	}
	_, err = file.Write(content)
	return errors.Join(err, file.Close()) == nil
}
