package report

import (
	"io"
	"os"
	"strings"
)

// Tail returns the end of a file: at most limit bytes, from the start of a line. It reports
// whether there was more. A file that cannot be read, like the log of a cached phase, is empty.
func Tail(path string, limit int64) (text string, cut bool) {
	file, err := os.Open(path)
	if err != nil {
		return "", false
	}
	defer func() { _ = file.Close() }()
	size, _ := file.Seek(0, io.SeekEnd)
	data, _ := io.ReadAll(io.NewSectionReader(file, max(size-limit, 0), limit))
	if size <= limit {
		return string(data), false
	}
	// Half a line could hold half a secret, which no mask would know.
	_, text, _ = strings.Cut(string(data), "\n")
	return text, true
}
