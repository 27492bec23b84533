package pool

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"phax.dev/phax/eval/stored"
	"phax.dev/phax/exec/host/proc"
	"phax.dev/phax/exec/repo/git"
)

// Version is the format of a slot's file.
const Version = 1

// Activity says who may have changed a worktree, and so how far its content is to be believed after a crash.
type Activity string

// The activities.
const (
	// Resetting content is half one tree and half another: neither work nor usable.
	Resetting Activity = "resetting"
	// Editing content is an agent's or a person's work.
	Editing Activity = "editing"
	// Testing content may hold what setup, a gate or an unfinished command left.
	Testing Activity = "testing"
)

// meta is what must be known of a slot after a crash. Its file is also the slot's lock.
type meta struct {
	Version int    `json:"version"`
	GitDir  string `json:"gitDir,omitempty"`
	Owner   Owner  `json:"owner,omitzero"`
	// Definition is the sum of the definition that the content belongs to.
	Definition string   `json:"work,omitempty"`
	Activity   Activity `json:"activity"`
	Head       git.ID   `json:"head,omitempty"`
	// Tree is the last content that is known to be under a ref.
	Tree  git.ID `json:"tree,omitempty"`
	Setup Setup  `json:"setup,omitzero"`
	// Made and Copied are the files that setup and copy put there, which are never work.
	Made   []string `json:"made,omitempty"`
	Copied []string `json:"copied,omitempty"`
	// MadeAt is when setup ended.
	MadeAt time.Time `json:"madeAt,omitzero"`
	// Fresh is the tree that the worktree held when every file was last as git writes it.
	Fresh git.ID `json:"fresh,omitempty"`
}

// Setup is the last run of the setup commands in a worktree.
type Setup struct {
	// Commands is a digest of the commands.
	Commands string `json:"commands"`
	// Sandbox is the identity of the one that they ran in.
	Sandbox string `json:"sandbox,omitempty"`
	// Tree is what they ran on; empty unless they succeeded, and what they made is still there.
	Tree git.ID `json:"tree,omitempty"`
}

// readMeta returns the zero value for an empty file, which is that of a new slot.
func readMeta(path string) (meta, error) {
	var m meta
	text, err := os.ReadFile(path)
	if err != nil || len(text) == 0 {
		return m, err
	}
	// A crash between a write and its truncation leaves old text after the value.
	decoder := json.NewDecoder(bytes.NewReader(text))
	if err := decoder.Decode(&m); err != nil {
		return m, err
	}
	return m, stored.Slot.Check(text[:decoder.InputOffset()])
}

// Slot is a worktree that this process has locked.
type Slot struct {
	Path string

	pool  *Pool
	lock  *flock.Flock
	file  *os.File
	inUse bool
	meta  meta
	// saved is what the file holds, if that is known.
	saved []byte

	// worktree is nil until open has checked what a crash or a person left.
	worktree   *git.Worktree
	submodules []submodule
	// hollow are the submodules that the user's checkout has not initialised.
	hollow []string
	// staged is the tree in the index, if known. With clean, it is also the content.
	staged git.ID
	clean  bool
	// scan gives the status that ScanAhead started.
	scan func() (git.Scan, error)
	// wasKept says that an earlier process left the worktree to a person, who may still be there.
	wasKept bool
	// savedFiles are the files outside the work that this process has put under refs.
	savedFiles map[fileVersion]bool
}

// Worktree returns the slot's checkout, once it has been reset or resumed.
func (s *Slot) Worktree() *git.Worktree { return s.worktree }

// Owner returns the node that the slot is for.
func (s *Slot) Owner() Owner { return s.meta.Owner }

// noRun stands for the run in the refs of work that was found in a free worktree.
const noRun = "unowned"

func (s *Slot) runName() string { return cmp.Or(s.meta.Owner.Run, noRun) }

// Tree returns the last content that is known to be under a ref.
func (s *Slot) Tree() git.ID { return s.meta.Tree }

// Head returns the commit that HEAD names.
func (s *Slot) Head() git.ID { return s.meta.Head }

// Index returns the file that holds the index of the content as it was last taken.
func (s *Slot) Index() string { return s.pool.repo.Worktree(s.Path, s.meta.GitDir).Index }

// Link restores the .git file, which a command may have written.
func (s *Slot) Link() error { return s.pool.repo.Worktree(s.Path, s.meta.GitDir).Link() }

const sandboxSuffix = ".sandbox"

// Private returns the folder that the worktree's sandbox keeps.
func (s *Slot) Private() string { return s.Path + sandboxSuffix }

// DropPrivate takes that folder away at once, and returns the function that frees its space.
func (s *Slot) DropPrivate() (free func(), err error) {
	trash := s.Private() + "-" + rand.Text()
	err = os.Rename(s.Private(), trash)
	if errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	return s.emptyTrash, err
}

// emptyTrash also finds what a crash has left.
func (s *Slot) emptyTrash() {
	entries, _ := os.ReadDir(filepath.Dir(s.Path))
	for _, e := range entries {
		if path := filepath.Join(filepath.Dir(s.Path), e.Name()); strings.HasPrefix(path, s.Private()+"-") {
			proc.Discard([]string{path})
		}
	}
}

// LastSetup returns the last run of the setup commands here.
func (s *Slot) LastSetup() Setup { return s.meta.Setup }

// Begin notes that something is about to run in the worktree.
func (s *Slot) Begin(a Activity) error {
	s.clean = false
	// An earlier command may have pointed the .git file at a repository of its own making.
	if err := s.worktree.Link(); err != nil {
		return err
	}
	return s.mark(a)
}

func (s *Slot) mark(a Activity) error {
	// The ignored files so far are those of commands, not of whoever edits next.
	if a == Editing && s.meta.Activity != Editing {
		if err := seenStamp.set(s.Path); err != nil {
			return err
		}
	}
	s.meta.Activity = a
	return s.save()
}

// Saved notes that tree, the worktree's content, is under a ref.
func (s *Slot) Saved(tree git.ID) error {
	s.meta.Tree = tree
	return s.mark(Editing)
}

// Keep leaves the worktree as it is, for its owner or a person to come back to.
func (s *Slot) Keep() {
	s.clean = false
	if s.worktree != nil {
		// A person may run git here, which must not follow a .git file that a command wrote.
		// If this fails, the next use of the slot reports it.
		_ = s.worktree.Link()
	}
	s.Park()
}

// Park is Keep for a worktree that nobody is invited to edit.
func (s *Slot) Park() {
	s.pool.mu.Lock()
	defer s.pool.mu.Unlock()
	s.inUse = false
}

// Give makes owner the one that the worktree is kept for.
func (s *Slot) Give(owner Owner) error {
	s.pool.mu.Lock()
	defer s.pool.mu.Unlock()
	s.meta.Owner = owner
	s.meta.Definition = ""
	return s.save()
}

// Release frees the worktree for another node. Its next reset saves any unsaved work.
func (s *Slot) Release() error {
	s.pool.mu.Lock()
	defer s.pool.mu.Unlock()
	s.meta.Owner = Owner{}
	s.meta.Definition = ""
	s.inUse = false
	if s.mayHaveVisitor() {
		s.clean = false
	}
	return s.save()
}

// save writes in place, since a new file would not be the one that is locked.
func (s *Slot) save() (err error) {
	if s.file == nil {
		s.file, err = os.OpenFile(s.lock.Path(), os.O_WRONLY, 0)
		if err != nil {
			return err
		}
	}
	s.meta.Version = Version
	text, err := json.Marshal(s.meta)
	if err != nil {
		return err
	}
	text = append(text, '\n')
	if bytes.Equal(text, s.saved) {
		return nil
	}
	mayShrink := s.saved == nil || len(text) < len(s.saved)
	s.saved = nil
	if _, err := s.file.WriteAt(text, 0); err != nil {
		return err
	}
	if mayShrink {
		if err := s.file.Truncate(int64(len(text))); err != nil {
			return err
		}
	}
	s.saved = text
	return nil
}

func (s *Slot) close() {
	s.closeSubmodules()
	if s.file != nil {
		_ = s.file.Close()
	}
	_ = s.lock.Close()
}

// Number returns what tells this slot from the repository's others, such as "3".
func (s *Slot) Number() string { return strings.TrimPrefix(filepath.Base(s.Path), prefix) }
