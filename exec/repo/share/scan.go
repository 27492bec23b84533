package share

import (
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"strings"

	"phax.dev/phax/exec/fault"
	"phax.dev/phax/exec/host/secret"
	"phax.dev/phax/exec/repo/git"
	"phax.dev/phax/exec/repo/record"
)

// object is a commit, a tree or a file's content. A commit has no path.
type object struct {
	id   git.ID
	path string
}

func revisions(tips, held []git.ID) []string {
	var revs []string
	for _, id := range tips {
		revs = append(revs, string(id))
	}
	for _, id := range held {
		revs = append(revs, "^"+string(id))
	}
	return revs
}

// between lists the objects that tips reach and held does not, and the held commits that they build on.
func between(ctx context.Context, repo *git.Repo, tips, held []git.ID) (objects []object, edges []git.ID, err error) {
	out, err := repo.RunLines(ctx, revisions(tips, held), "rev-list", "--objects-edge", "--ignore-missing", "--stdin")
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
	passes := harmless{repo: repo, edges: edges, known: map[string]bool{}}
	for _, o := range objects {
		content, err := repo.Read(string(o.id))
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return nil, err
		}
		if content.Type == "tree" {
			continue
		}
		counts := func(text string) bool { return !passes.covers(ctx, o.path, text) }
		found := find(masker, content.Data, counts)
		if id := pointsTo(content.Data); id != "" {
			found, err = findInLarge(masker, largePath(repo, id), counts)
			if errors.Is(err, fs.ErrNotExist) {
				// It was made elsewhere, and never fetched.
				continue
			} else if err != nil {
				return nil, err
			}
			large = append(large, id)
		}
		if found != nil {
			return nil, refuse(ctx, repo, o, found, tips, held)
		}
	}
	return large, nil
}

// leak is a secret that a push would send.
type leak struct{ kind, text string }

// find returns the first secret in data that counts, if any.
func find(masker *secret.Masker, data []byte, counts func(secret string) bool) *leak {
	text := string(data)
	for _, f := range masker.Scan(text) {
		if counts(text[f.Start:f.End]) {
			return &leak{kind: f.Kind, text: text[f.Start:f.End]}
		}
	}
	return nil
}

// findInLarge reads a file in pieces that overlap by more than any secret's length.
func findInLarge(masker *secret.Masker, path string, counts func(secret string) bool) (found *leak, err error) {
	const piece, overlap = 4 << 20, 64 << 10
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	buffer := make([]byte, piece+overlap)
	for at := int64(0); found == nil && err == nil; at += piece {
		var n int
		n, err = file.ReadAt(buffer, at)
		found = find(masker, buffer[:n], counts)
	}
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return found, err
}

// firstWith returns the commit that brings an object in, among those that tips reach and held does not.
func firstWith(ctx context.Context, repo *git.Repo, o object, tips, held []git.ID) (git.ID, error) {
	if o.path == "" {
		return o.id, nil
	}
	args := []string{
		"log", "--ignore-missing", "--stdin", "--reverse", "--topo-order", "-m", "--root",
		"--no-patch", "--no-show-signature", "--format=%H", "--find-object=" + string(o.id),
	}
	out, err := repo.RunLines(ctx, revisions(tips, held), args...)
	first, _, _ := strings.Cut(out, "\n")
	return git.ID(first), err
}

func refuse(ctx context.Context, repo *git.Repo, o object, found *leak, tips, held []git.ID) error {
	id, err := firstWith(ctx, repo, o, tips, held)
	if err != nil {
		return err
	}
	commit, err := repo.ReadCommit(string(id))
	if err != nil {
		return err
	}
	const holds = "nothing was pushed: %s in commit %s holds a secret (%s), which a later commit cannot take back"
	stop := fault.New(fault.Preflight, holds, cmp.Or(o.path, "the message"), id.Short(), found.kind)
	stop.Detail = HowToAllow(repo, found.text)
	_, node := record.Trailers(commit.Message)
	switch {
	case node == "":
		return stop.Then("git rebase -i %s^, and take the secret out", id.Short())
	case strings.ContainsAny(node, "@+"):
		// Only a phase can be forced by name, not a join or the result.
		return stop.Then("run the plan again with --refresh")
	case o.path == "":
		// The message is the plan's, so new work is needed only to be rid of the old record.
		return stop.Then("take it out of the plan, and run the plan again; if you sync records, with --force %s", node)
	default:
		return stop.Then("run the plan again with --force %s", node)
	}
}
