package share

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"phax.dev/phax/exec/fault"
	"phax.dev/phax/exec/git"
	"phax.dev/phax/exec/secret"
)

// object is a commit, a tree or a file's content. A commit has no path.
type object struct {
	id   git.ID
	path string
}

// between lists the objects that tips reach and held does not, and the held commits that they build on.
func between(ctx context.Context, repo *git.Repo, tips, held []git.ID) (objects []object, edges []git.ID, err error) {
	var revs []string
	for _, id := range tips {
		revs = append(revs, string(id))
	}
	for _, id := range held {
		revs = append(revs, "^"+string(id))
	}
	out, err := repo.RunLines(ctx, revs, "rev-list", "--objects-edge", "--ignore-missing", "--stdin")
	for line := range strings.Lines(out) {
		id, path, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " ")
		if edge, ok := strings.CutPrefix(id, "-"); ok {
			edges = append(edges, git.ID(edge))
		} else {
			objects = append(objects, object{git.ID(id), path})
		}
	}
	return objects, edges, err
}

// scan refuses a secret in any message or file that a push of tips would send, be it
// one that a later commit removes. It returns the ids of the LFS objects that go with them.
func scan(ctx context.Context, repo *git.Repo, masker *secret.Masker, tips, held []git.ID) (large []string, err error) {
	objects, edges, err := between(ctx, repo, tips, held)
	if err != nil {
		return nil, err
	}
	for _, o := range objects {
		content, err := repo.Read(string(o.id))
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return nil, err
		}
		if content.Type == "tree" {
			continue
		}
		isNew := func(text string) bool {
			// The remote has this one already, as with a test key in a file that was edited elsewhere.
			return o.path == "" || !slices.ContainsFunc(edges, func(edge git.ID) bool {
				old, _ := repo.Read(string(edge) + ":" + o.path)
				return bytes.Contains(old.Data, []byte(text))
			})
		}
		kind := find(masker, content.Data, isNew)
		if id := pointsTo(content.Data); id != "" {
			kind, err = findInLarge(masker, largePath(repo, id))
			if errors.Is(err, fs.ErrNotExist) {
				// It was made elsewhere, and never fetched.
				continue
			} else if err != nil {
				return nil, err
			}
			large = append(large, id)
		}
		if kind != "" {
			return nil, refuse(ctx, repo, o, kind, tips)
		}
	}
	return large, nil
}

// find returns the kind of the first secret in data that counts, or "".
func find(masker *secret.Masker, data []byte, counts func(secret string) bool) string {
	text := string(data)
	for _, f := range masker.Scan(text) {
		if counts(text[f.Start:f.End]) {
			return f.Kind
		}
	}
	return ""
}

// findInLarge reads a file in pieces that overlap by more than any secret's length.
func findInLarge(masker *secret.Masker, path string) (kind string, err error) {
	const piece, overlap = 4 << 20, 64 << 10
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer func() { _ = file.Close() }()
	buffer := make([]byte, piece+overlap)
	for at := int64(0); kind == "" && err == nil; at += piece {
		var n int
		n, err = file.ReadAt(buffer, at)
		kind = find(masker, buffer[:n], func(string) bool { return true })
	}
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return kind, err
}

// pointsTo returns the id of the LFS object that a file stands for, or "".
func pointsTo(data []byte) string {
	const idLength = 64
	if len(data) > 1024 || !bytes.HasPrefix(data, []byte("version https://git-lfs.github.com/spec/")) {
		return ""
	}
	_, rest, _ := strings.Cut(string(data), "\noid sha256:")
	if id, _, _ := strings.Cut(rest, "\n"); len(id) == idLength && strings.Trim(id, "0123456789abcdef") == "" {
		return id
	}
	return ""
}

func largePath(repo *git.Repo, id string) string {
	config, _ := repo.Config()
	storage := cmp.Or(config.Get("lfs.storage"), "lfs")
	if !filepath.IsAbs(storage) {
		storage = filepath.Join(repo.Common, storage)
	}
	return filepath.Join(storage, "objects", id[:2], id[2:4], id)
}

// Leak is a secret that stopped a push.
type Leak struct {
	// Commit is the first that holds it.
	Commit git.ID
	stop   *fault.Error
}

func (l *Leak) Error() string { return l.stop.Message }
func (l *Leak) Unwrap() error { return l.stop }

func refuse(ctx context.Context, repo *git.Repo, o object, kind string, tips []git.ID) error {
	commit, place := o.id, "the message"
	if o.path != "" {
		revs := make([]string, len(tips))
		for i, id := range tips {
			revs[i] = string(id)
		}
		out, err := repo.RunLines(ctx, revs, "log", "--stdin", "--reverse", "--topo-order", "-m", "--root", "--no-patch",
			"--no-show-signature", "--format=%H", "--find-object="+string(o.id))
		if err != nil {
			return err
		}
		first, _, _ := strings.Cut(out, "\n")
		commit, place = git.ID(first), o.path
	}
	why := fmt.Sprintf("nothing was pushed: %s in commit %s holds a secret (%s)", place, commit.Short(), kind)
	return &Leak{commit, fault.New(fault.Preflight, "%s", why).
		Then("take it out of that commit, since a later commit that removes it is not enough; for a phase's commit, run the plan with --force PHASE")}
}
