package record

import (
	"context"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"

	"phax.dev/phax/exec/git"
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
	refs, err := Refs(ctx, repo, namespace+folder)
	if err != nil {
		return nil, err
	}
	var entries []Entry
	for _, ref := range slices.Sorted(maps.Keys(refs)) {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		e := Entry{Name: strings.TrimPrefix(ref, namespace)}
		switch e.Record, e.Err = Load(repo, ref); {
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

// Refs returns the value of each ref in a folder of refs. It reads no object, and
// includes, with no value, the refs that are too broken for git to list.
func Refs(ctx context.Context, repo *git.Repo, folder string) (map[string]git.ID, error) {
	refs := map[string]git.ID{}
	_ = fs.WalkDir(os.DirFS(repo.Common), strings.TrimSuffix(folder, "/"), func(path string, d fs.DirEntry, err error) error {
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
	for namespace, into := range map[string]map[string]*Record{Local: s.Local, Synced: s.Synced} {
		entries, err := List(ctx, repo, namespace, "")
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
