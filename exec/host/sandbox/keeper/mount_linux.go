package keeper

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"
)

// source is a copy of a file or a tree that is not yet mounted anywhere.
type source struct {
	fd           int
	found, isDir bool
}

// take returns the mount's source. One that has gone since the plan was made is not found.
func (m Mount) take() (source, error) {
	if m.Kind != ReadOnly && m.Kind != Writable {
		return source{}, nil
	}
	at, err := openExactly(m.Source)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, unix.ELOOP) {
		return source{}, nil
	}
	var info unix.Stat_t
	s := source{found: true}
	if err == nil {
		defer func() { _ = unix.Close(at) }()
		err = unix.Fstat(at, &info)
	}
	if err == nil {
		s.isDir = info.Mode&unix.S_IFMT == unix.S_IFDIR
		const copyWholeTree = unix.OPEN_TREE_CLONE | unix.OPEN_TREE_CLOEXEC | unix.AT_RECURSIVE | unix.AT_EMPTY_PATH
		s.fd, err = unix.OpenTree(at, "", copyWholeTree)
	}
	if err == nil && m.Kind == ReadOnly {
		err = makeReadOnly(s.fd, "", unix.AT_EMPTY_PATH)
	}
	if errors.Is(err, unix.ENOSYS) {
		return s, &Unavailable{"the box needs Linux 5.12"}
	}
	if err != nil {
		return s, fmt.Errorf("cannot show %s: %w", m.Source, err)
	}
	return s, nil
}

// makeReadOnly makes a mount read-only, with all the mounts below it.
func makeReadOnly(dirfd int, path string, flags uint) error {
	return unix.MountSetattr(dirfd, path, flags|unix.AT_RECURSIVE, &unix.MountAttr{Attr_set: unix.MOUNT_ATTR_RDONLY})
}

// attach mounts the source on target, and not on what that leads to if it is a link.
func (s source) attach(target string) error {
	err := unix.MoveMount(s.fd, "", unix.AT_FDCWD, target, unix.MOVE_MOUNT_F_EMPTY_PATH)
	return errors.Join(err, unix.Close(s.fd))
}

func (m Mount) put(s source) error {
	switch {
	case m.Kind == Mask:
		return mask(m.Target)
	case m.Kind == Link:
		return link(m.Source, m.Target)
	case !s.found:
		return nil
	}
	if err := makeMountPoint(m.Target, s.isDir); err != nil {
		return err
	}
	return s.attach(m.Target)
}

func mask(target string) error {
	info, err := os.Lstat(target)
	if err != nil {
		// What the room's first process cannot see, no other can.
		return nil
	}
	if info.IsDir() {
		return unix.Mount("tmpfs", target, "tmpfs", unix.MS_NOSUID|unix.MS_NODEV, "mode=755")
	}
	null, err := Mount{Kind: ReadOnly, Source: os.DevNull}.take()
	if err != nil {
		return err
	}
	return null.attach(target)
}

func link(text, path string) error {
	if current, _ := os.Readlink(path); current == text {
		return nil
	}
	if err := makeMountPoint(filepath.Dir(path), true); err != nil {
		return err
	}
	return errors.Join(os.RemoveAll(path), os.Symlink(text, path))
}

// makeMountPoint makes path a folder or a file, with only folders above it. Whatever
// else is in the way lies in a private folder, where a command has put it.
func makeMountPoint(path string, isDir bool) error {
	if parent := filepath.Dir(path); parent != "/" {
		if err := makeMountPoint(parent, true); err != nil {
			return err
		}
	}
	info, err := os.Lstat(path)
	if err == nil && info.IsDir() == isDir {
		return nil
	}
	if err := os.RemoveAll(path); err != nil {
		return err
	}
	if isDir {
		return os.Mkdir(path, 0o755)
	}
	return os.WriteFile(path, nil, 0o644)
}
