package keeper

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"
)

func (l Layer) upper() string { return filepath.Join(l.Dir, "upper") }

// work is the overlay's own scratch folder.
func (l Layer) work() string { return filepath.Join(l.Dir, "work") }

func (l Layer) mount() error {
	// A volatile overlay leaves a mark there that refuses the next mount.
	err := os.RemoveAll(l.work())
	for _, dir := range []string{l.upper(), l.work(), l.Merged()} {
		err = errors.Join(err, os.MkdirAll(dir, 0o755))
	}
	if err != nil || l.overlay() == nil {
		return err
	}
	if l.Dispensable {
		return unix.Mount(l.upper(), l.Merged(), "", unix.MS_BIND, "")
	}
	if err := unix.Mount(l.Lower, l.Merged(), "", unix.MS_BIND|unix.MS_REC, ""); err != nil {
		return err
	}
	return makeReadOnly(unix.AT_FDCWD, l.Merged(), 0)
}

func (l Layer) overlay() error {
	// Unless it is volatile, unmounting waits until the whole disk is flushed.
	options := "userxattr,volatile"
	parts := []struct{ option, dir string }{{"lowerdir", l.Lower}, {"upperdir", l.upper()}, {"workdir", l.work()}}
	for _, part := range parts {
		// Named by descriptor, a path may hold the commas and colons that options cannot.
		fd, err := openExactly(part.dir)
		if err != nil {
			return err
		}
		defer func() { _ = unix.Close(fd) }()
		options += fmt.Sprintf(",%s=/proc/self/fd/%d", part.option, fd)
	}
	return unix.Mount("overlay", l.Merged(), "overlay", 0, options)
}

// tidyLayers removes the scratch folders, which have no mode that would let their owner do it.
func tidyLayers(layers []Layer) error {
	var err error
	for _, l := range layers {
		err = errors.Join(err, os.RemoveAll(l.work()))
	}
	return err
}

// openExactly opens a path, or the link that it is. Paths come resolved, so a link on the way has been put there since.
func openExactly(path string) (int, error) {
	how := unix.OpenHow{Flags: unix.O_PATH | unix.O_NOFOLLOW | unix.O_CLOEXEC, Resolve: unix.RESOLVE_NO_SYMLINKS}
	return unix.Openat2(unix.AT_FDCWD, path, &how)
}
