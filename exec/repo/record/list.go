package record

import (
	"context"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"

	"phax.dev/phax/eval/stored"
	"phax.dev/phax/exec/repo/git"
)

// Entry is a ref of a namespace, with its record or the reason why that cannot be read.
type Entry struct {
	// Name is the ref without its namespace.
	Name   string
	Record *Record
	Err    error
}

// List reads the records in Local or Synced whose names start with folder, which may be empty.
func List(ctx context.Context, repo *git.Repo, namespace, folder string) ([]Entry, error) {
	return loaded{}.list(ctx, repo, namespace, folder)
}

// loaded holds the records that have been read and found whole, by the commit that holds each.
type loaded map[git.ID]Record

func (s loaded) list(ctx context.Context, repo *git.Repo, namespace, folder string) ([]Entry, error) {
	refs, err := Refs(ctx, repo, namespace+folder)
	if err != nil {
		return nil, err
	}
	needsNoReading := func(id git.ID) bool { return id == "" || s[id].ID != "" }
	s.read(ctx, repo, slices.DeleteFunc(slices.Collect(maps.Values(refs)), needsNoReading))
	var entries []Entry
	for _, ref := range slices.Sorted(maps.Keys(refs)) {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		e := Entry{Name: strings.TrimPrefix(ref, namespace)}
		if r, ok := s[refs[ref]]; ok {
			e.Record = &r
		} else {
			e.Record, e.Err = Load(repo, ref)
		}
		switch {
		case e.Err != nil:
		case e.Record == nil:
			e.Err = damaged(ref, "it names no object")
		case Name(e.Record.Plan, e.Record.Node, e.Record.Definition) != e.Name:
			e.Record, e.Err = nil, damaged(ref, "it is the record of another definition")
		default:
			e.Record.Trusted = namespace == Local
		}
		entries = append(entries, e)
	}
	return entries, nil
}

// read reads many records in two git calls for each chunk, where Load waits for three
// answers a record. It leaves out any that are amiss, for Load to say why.
func (s loaded) read(ctx context.Context, repo *git.Repo, ids []git.ID) {
	const chunk = 5000
	for ids := range slices.Chunk(ids, chunk) {
		var files, trees []string
		for _, id := range ids {
			files = append(files, string(id)+":"+FileName)
		}
		out, _ := repo.RunLines(ctx, files, "cat-file", "--buffer", "--batch=%(objectsize)")
		var records []Record
		for _, id := range ids {
			header, rest, _ := strings.Cut(out, "\n")
			size, err := strconv.Atoi(header)
			out = rest
			if err != nil || size >= len(rest) {
				continue
			}
			r := Record{ID: id}
			out = rest[size+1:]
			if decode("", []byte(rest[:size]), stored.Record, &r, &r.Version) == nil && r.WorkID != "" {
				records = append(records, r)
				trees = append(trees, string(r.Commit)+"^{commit}^{tree}")
			}
		}
		out, _ = repo.RunLines(ctx, trees, "cat-file", "--buffer", "--batch-check=%(objectname)")
		for _, r := range records {
			tree, rest, _ := strings.Cut(out, "\n")
			out = rest
			if tree != "" && git.ID(tree) == r.Tree {
				s[r.ID] = r
			}
		}
	}
}

// Refs returns the value of each ref in a folder of refs. It reads no object, and
// includes, with no value, the refs that are too broken for git to list.
func Refs(ctx context.Context, repo *git.Repo, folder string) (map[string]git.ID, error) {
	refs := map[string]git.ID{}
	gitDir := os.DirFS(repo.Common)
	_ = fs.WalkDir(gitDir, strings.TrimSuffix(folder, "/"), func(path string, d fs.DirEntry, err error) error {
		if err == nil && !d.IsDir() && !strings.HasSuffix(path, ".lock") && !strings.HasPrefix(d.Name(), ".") {
			refs[path] = ""
		}
		return nil
	})
	out, err := repo.Run(ctx, "for-each-ref", "--format=%(objectname) %(refname)", folder)
	for line := range strings.Lines(out) {
		id, ref, _ := strings.Cut(strings.TrimSpace(line), " ")
		refs[ref] = git.ID(id)
	}
	return refs, err
}

// Shelf holds the repository's records by name.
type Shelf struct {
	Local, Synced map[string]*Record
	// Damaged holds the error of each ref that cannot be read.
	Damaged map[string]error
}

// ReadShelf reads every record.
func ReadShelf(ctx context.Context, repo *git.Repo) (*Shelf, error) {
	s := &Shelf{Local: map[string]*Record{}, Synced: map[string]*Record{}, Damaged: map[string]error{}}
	// A record that is shared is in both namespaces, and is read once.
	known := loaded{}
	for namespace, into := range map[string]map[string]*Record{Local: s.Local, Synced: s.Synced} {
		entries, err := known.list(ctx, repo, namespace, "")
		if err != nil {
			return nil, err
		}
		for _, e := range entries {
			if e.Err != nil {
				s.Damaged[namespace+e.Name] = e.Err
			} else {
				into[e.Name] = e.Record
			}
		}
	}
	return s, nil
}
