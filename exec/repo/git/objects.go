package git

import (
	"bytes"
	"context"
	"encoding/hex"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
)

// Object is an object's content. Its ID is empty if there is no such object.
type Object struct {
	ID   ID
	Type string
	Data []byte
}

// Read returns the object that name, any revision expression, stands for.
func (r *Repo) Read(name string) (Object, error) {
	var obj Object
	if strings.ContainsAny(name, "\r\n") {
		return obj, nil
	}
	err := r.reader.talk(func() error {
		header, err := r.reader.ask(name + "\n")
		if err != nil || strings.HasSuffix(header, " missing") || strings.HasSuffix(header, " ambiguous") {
			return err
		}
		var size int
		if _, err := fmt.Sscan(header, &obj.ID, &obj.Type, &size); err != nil {
			return err
		}
		data := make([]byte, size+1)
		_, err = io.ReadFull(r.reader.out, data)
		obj.Data = data[:size]
		return err
	})
	return obj, err
}

// Size returns how many bytes an object holds, without reading it.
func (r *Repo) Size(ctx context.Context, id ID) (int64, error) {
	out, err := r.Run(ctx, "cat-file", "-s", string(id))
	if err != nil {
		return 0, err
	}
	return strconv.ParseInt(strings.TrimSpace(out), 10, 64)
}

// WriteBlob stores content as a blob.
func (r *Repo) WriteBlob(content io.Reader) (ID, error) { return r.blobs.write(content) }

// WriteTree stores a tree of plain files with no folders.
func (r *Repo) WriteTree(files []File) (ID, error) {
	var tree bytes.Buffer
	byPath := func(a, b File) int { return strings.Compare(a.Path, b.Path) }
	for _, f := range slices.SortedFunc(slices.Values(files), byPath) {
		raw, err := hex.DecodeString(string(f.ID))
		if err != nil {
			return "", err
		}
		fmt.Fprintf(&tree, "100644 %s\x00%s", f.Path, raw)
	}
	return r.trees.write(&tree)
}
