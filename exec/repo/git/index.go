package git

import (
	"bytes"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/binary"
	"io"
	"os"
	"syscall"
)

// IndexedPaths returns the paths in an index file, or as many as can be read of a damaged one. git is not
// asked, since that would cost a process, and the file may be an agent's. The paths are not checked.
func (w *Worktree) IndexedPaths(index string) []string {
	// Without the flag, opening a named pipe would wait for ever.
	file, err := os.OpenFile(index, os.O_RDONLY|syscall.O_NOFOLLOW|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil
	}
	defer func() { _ = file.Close() }()
	if info, err := file.Stat(); err != nil || !info.Mode().IsRegular() {
		return nil
	}
	const largestIndex = 256 << 20
	content, _ := io.ReadAll(io.LimitReader(file, largestIndex))
	idSize := sha1.Size
	if config, _ := w.Repo.config(); config.Get("extensions.objectformat") == "sha256" {
		idSize = sha256.Size
	}
	return parseIndex(content, idSize)
}

// parseIndex reads versions 2 to 4 of the format that gitformat-index(5) describes.
func parseIndex(content []byte, idSize int) (paths []string) {
	const (
		headerSize   = 12
		statSize     = 40
		flagsSize    = 2
		hasMoreFlags = 0x40
		longestPath  = 4096
	)
	if len(content) < headerSize || !bytes.HasPrefix(content, []byte("DIRC")) {
		return nil
	}
	compressed := binary.BigEndian.Uint32(content[4:]) == 4
	rest := content[headerSize:]
	previous := ""
	for range binary.BigEndian.Uint32(content[8:]) {
		nameAt := statSize + idSize + flagsSize
		if len(rest) > nameAt && rest[nameAt-flagsSize]&hasMoreFlags != 0 {
			nameAt += flagsSize
		}
		if len(rest) <= nameAt {
			break
		}
		shared := ""
		if compressed {
			dropped, size := readOffset(rest[nameAt:])
			shared = previous[:max(0, len(previous)-dropped)]
			nameAt += size
		}
		name, _, ended := bytes.Cut(rest[nameAt:], []byte{0})
		if !ended || len(shared)+len(name) > longestPath {
			break
		}
		previous = shared + string(name)
		paths = append(paths, previous)
		end := nameAt + len(name) + 1
		if !compressed {
			// An entry is padded to a multiple of eight bytes.
			end = (end + 7) &^ 7
		}
		rest = rest[min(end, len(rest)):]
	}
	return paths
}

// readOffset reads a number in git's form of seven bits a byte, and says how many bytes it takes.
func readOffset(encoded []byte) (n, size int) {
	// Three bytes hold more than any path's length.
	for _, b := range encoded[:min(3, len(encoded))] {
		size++
		n += int(b & 0x7f)
		if b&0x80 == 0 {
			break
		}
		n = (n + 1) << 7
	}
	return n, size
}
