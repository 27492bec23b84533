package git

import (
	"bytes"
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"phax.dev/phax/exec/fault"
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

// Commit is a commit, or what one is made from.
type Commit struct {
	ID      ID
	Tree    ID
	Parents []ID
	Message string
}

// ReadCommit returns the commit that rev names. Its ID is empty if there is none.
func (r *Repo) ReadCommit(rev string) (Commit, error) {
	obj, err := r.Read(rev)
	if obj.Type == "tag" {
		obj, err = r.Read(string(obj.ID) + "^{commit}")
	}
	if obj.Type != "commit" {
		return Commit{}, err
	}
	header, message, _ := strings.Cut(string(obj.Data), "\n\n")
	c := Commit{ID: obj.ID, Message: message}
	for line := range strings.SplitSeq(header, "\n") {
		switch key, value, _ := strings.Cut(line, " "); key {
		case "tree":
			c.Tree = ID(value)
		case "parent":
			c.Parents = append(c.Parents, ID(value))
		}
	}
	return c, err
}

// WriteBlob stores content as a blob.
func (r *Repo) WriteBlob(content io.Reader) (ID, error) { return r.blobs.write(content) }

// WriteTree stores a tree of plain files with no folders.
func (r *Repo) WriteTree(files []File) (ID, error) {
	var tree bytes.Buffer
	for _, f := range slices.SortedFunc(slices.Values(files), func(a, b File) int { return strings.Compare(a.Path, b.Path) }) {
		raw, err := hex.DecodeString(string(f.ID))
		if err != nil {
			return "", err
		}
		fmt.Fprintf(&tree, "100644 %s\x00%s", f.Path, raw)
	}
	return r.trees.write(&tree)
}

// WriteCommit stores one of phax's own commits, which no branch will hold.
func (r *Repo) WriteCommit(c Commit) (ID, error) {
	var text bytes.Buffer
	fmt.Fprintf(&text, "tree %s\n", c.Tree)
	for i, parent := range c.Parents {
		if parent != "" && !slices.Contains(c.Parents[:i], parent) {
			fmt.Fprintf(&text, "parent %s\n", parent)
		}
	}
	ident := fmt.Sprintf("phax <phax@localhost> %d +0000", time.Now().Unix())
	fmt.Fprintf(&text, "author %s\ncommitter %s\n\n%s\n", ident, ident, c.Message)
	return r.commits.write(&text)
}

// signingTimeout leaves time to type a passphrase, and ends a wait for one that nobody types.
const signingTimeout = 20 * time.Second

// CommitAsUser makes a commit with the user's identity, signed if the user signs.
func (r *Repo) CommitAsUser(ctx context.Context, c Commit) (ID, error) {
	config, err := r.config()
	if err != nil {
		return "", err
	}
	args := []string{"commit-tree", string(c.Tree)}
	for _, parent := range c.Parents {
		args = append(args, "-p", string(parent))
	}
	cmd := r.command()
	cmd.stdin = c.Message
	if !config.Bool("commit.gpgsign") {
		return cmd.id(ctx, args...)
	}
	signing, cancel := context.WithTimeout(ctx, signingTimeout)
	defer cancel()
	id, err := cmd.id(signing, append(args, "-S")...)
	switch {
	case err == nil || ctx.Err() != nil:
		return id, err
	case errors.Is(err, context.DeadlineExceeded):
		return "", fault.New(fault.UnsafeGit, "signing the commit did not finish in %s: unlock your signing key", signingTimeout)
	}
	return "", fault.New(fault.UnsafeGit, "signing the commit failed: check your signing key").Showing(stderrOf(err))
}
