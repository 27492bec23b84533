package transcript

import (
	"bytes"
	"io"
	"io/fs"
	"os"
	"time"
)

// Source is one file of a transcript.
type Source struct {
	// Name is shown to the user, and is unique in its transcript.
	Name string
	// Path is the file. If it is empty, Data is the content.
	Path string
	Data []byte
	// Prompt says that the content is no transcript but what the user said.
	Prompt bool
	// Notice, if set, is the one step that stands for a file that is not there.
	Notice string
	// Model is the model to assume where the file names none.
	Model string
}

// FileSource is the file at path, alone.
func FileSource(path string) Source { return Source{Name: path, Path: path} }

// read gives use the content, which stays open only for the call.
func (s Source) read(use func(content *io.SectionReader, info fs.FileInfo) error) error {
	if s.Path == "" {
		return use(io.NewSectionReader(bytes.NewReader(s.Data), 0, int64(len(s.Data))), nil)
	}
	f, err := os.Open(s.Path)
	if err != nil {
		return err
	}
	defer func() { _ = f.Close() }()
	info, err := f.Stat()
	if err != nil {
		return err
	}
	return use(io.NewSectionReader(f, 0, info.Size()), info)
}

func modified(info fs.FileInfo) time.Time {
	if info == nil {
		return time.Time{}
	}
	return info.ModTime()
}
