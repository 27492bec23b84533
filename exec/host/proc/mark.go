package proc

import (
	"bytes"
	"hash/crc32"
	"math/rand/v2"
	"path/filepath"
	"strconv"
	"strings"
)

// Mark identifies the tree of one Run: its high half is from the owner and its low half
// is random. Processes inherit it in markVar and, on Linux, in a stamp.
type Mark uint64

const markVar = "PHAX_TREE"

// NewMark returns a mark for one tree of an owner's.
func NewMark(owner string) Mark { return ownerMark(owner) | Mark(rand.Uint32()) }

// ownerMark starts with the bits 01, so that no mark is a limit that a person would set.
func ownerMark(owner string) Mark {
	return 1<<62 | Mark(crc32.ChecksumIEEE([]byte(filepath.Clean(owner)))>>2)<<32
}

func (m Mark) owner() Mark { return m >> 32 << 32 }

func (m Mark) String() string { return strconv.FormatUint(uint64(m), 36) }

func parseMarks(list string) []Mark {
	var marks []Mark
	for word := range strings.FieldsSeq(list) {
		if n, err := strconv.ParseUint(word, 36, 64); err == nil {
			marks = append(marks, Mark(n))
		}
	}
	return marks
}

// marksIn reads the marks from a block of NUL-separated variables.
func marksIn(environ []byte) []Mark {
	for entry := range bytes.SplitSeq(environ, []byte{0}) {
		if list, ok := bytes.CutPrefix(entry, []byte(markVar+"=")); ok {
			return parseMarks(string(list))
		}
	}
	return nil
}
