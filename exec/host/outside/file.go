// Package outside takes fingerprints of what a command depends on outside its tree: programs and copied files.
// A fingerprint changes when its files do. It takes no process and little reading.
package outside

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"syscall"
)

// maxRead is the size up to which a file is known by its content, so that writing it again is no change.
const maxRead = 256 << 10

// fingerprint follows links. It also returns the file's content, if that is of at most limit bytes.
func fingerprint(path string, limit int64) (mark string, content []byte) {
	info, err := os.Stat(path)
	if err != nil {
		return "absent", nil
	}
	if !info.Mode().IsRegular() {
		return info.Mode().Type().String(), nil
	}
	if info.Size() > limit {
		return metadata(info), nil
	}
	content, err = os.ReadFile(path)
	if err != nil {
		return metadata(info), nil
	}
	return fmt.Sprintf("%s %x", info.Mode(), sha256.Sum256(content)), content
}

func metadata(info fs.FileInfo) string {
	var inode uint64
	if stat, ok := info.Sys().(*syscall.Stat_t); ok {
		inode = stat.Ino
	}
	return fmt.Sprintf("%s %d %d %d", info.Mode(), info.Size(), info.ModTime().UnixNano(), inode)
}
