package git

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// Update is a change to one ref.
type Update struct {
	Ref string
	// To is the new value; empty deletes the ref.
	To ID
	// From, if Checked, is the value that the ref must still have; empty for none.
	From    ID
	Checked bool
}

// Update changes refs, all or none. They must be phax's own: a lock file that
// outlasts git's wait for it was left by a crash, and is removed.
func (r *Repo) Update(updates ...Update) error {
	err := r.transact(updates)
	if err == nil {
		return nil
	}
	cleared := false
	for _, u := range updates {
		cleared = os.Remove(filepath.Join(r.Common, u.Ref+".lock")) == nil || cleared
	}
	if cleared {
		return r.transact(updates)
	}
	return err
}

func (r *Repo) transact(updates []Update) error {
	var request strings.Builder
	for _, u := range updates {
		if u.To == "" {
			request.WriteString("delete " + u.Ref)
		} else {
			fmt.Fprintf(&request, "update %s %s", u.Ref, u.To)
		}
		if u.Checked {
			request.WriteString(" " + string(u.From))
		}
		request.WriteString("\n")
	}
	return r.refs.talk(func() error {
		if _, err := r.refs.ask("start\n" + request.String() + "commit\n"); err != nil {
			return err
		}
		_, err := r.refs.out.ReadString('\n')
		return err
	})
}

// Ref is a ref's full name and value.
type Ref struct {
	Name string
	ID   ID
}

// Refs lists the refs at or under each prefix, the newest first.
func (r *Repo) Refs(ctx context.Context, prefixes ...string) ([]Ref, error) {
	args := []string{"for-each-ref", "--sort=-creatordate", "--format=%(objectname) %(refname)"}
	out, err := r.Run(ctx, append(args, prefixes...)...)
	var refs []Ref
	for line := range strings.Lines(out) {
		id, name, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " ")
		refs = append(refs, Ref{name, ID(id)})
	}
	return refs, err
}

// HasLooseRef reports whether a file stands for ref, be its content valid or not.
func (r *Repo) HasLooseRef(ref string) bool {
	info, err := os.Stat(filepath.Join(r.Common, ref))
	return err == nil && info.Mode().IsRegular()
}

// Branch returns the branch that rev names, or with no rev the one that is checked out; "" if there is none.
func (r *Repo) Branch(rev string) string {
	if rev == "" {
		head, _ := os.ReadFile(filepath.Join(r.gitDir, "HEAD"))
		_, rev, _ = strings.Cut(strings.TrimSpace(string(head)), "refs/heads/")
	}
	if tip, _ := r.Read("refs/heads/" + rev); tip.ID == "" || strings.ContainsAny(rev, "~^:@") {
		return ""
	}
	return rev
}
