package git

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"phax.dev/phax/exec/fault"
	"phax.dev/phax/exec/host/proc"
)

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

// WriteCommit stores one of phax's own commits, which no branch will hold.
func (r *Repo) WriteCommit(c Commit) (ID, error) {
	phax := person{name: "phax <phax@localhost>"}
	c.Message += "\n"
	return r.writeCommit(c, identity{phax, phax})
}

func (r *Repo) writeCommit(c Commit, by identity) (ID, error) {
	var text bytes.Buffer
	fmt.Fprintf(&text, "tree %s\n", c.Tree)
	for i, parent := range c.Parents {
		if parent != "" && !slices.Contains(c.Parents[:i], parent) {
			fmt.Fprintf(&text, "parent %s\n", parent)
		}
	}
	fmt.Fprintf(&text, "author %s\ncommitter %s\n\n%s", by.author, by.committer, c.Message)
	return r.commits.write(&text)
}

// WriteAsUser stores an unsigned commit with the user's identity, which no branch will hold.
func (r *Repo) WriteAsUser(c Commit) (ID, error) {
	user, err := r.identity()
	if err != nil {
		return "", err
	}
	return r.writeCommit(c, user)
}

// signingTimeout leaves time to type a passphrase, and ends a wait for one that nobody types.
const signingTimeout = 20 * time.Second

// CommitAsUser makes a commit with the user's identity, signed if the user signs.
func (r *Repo) CommitAsUser(ctx context.Context, c Commit) (ID, error) {
	config, configErr := r.config()
	user, err := r.identity()
	if err := errors.Join(configErr, err); err != nil {
		return "", err
	}
	if !config.Bool("commit.gpgsign") {
		return r.writeCommit(c, user)
	}
	args := []string{"commit-tree", "-S", string(c.Tree)}
	for _, parent := range c.Parents {
		args = append(args, "-p", string(parent))
	}
	cmd := r.command()
	cmd.stdin = c.Message
	signing, cancel := proc.WithTimeout(ctx, signingTimeout)
	defer cancel()
	id, err := cmd.id(signing, args...)
	const unlock = "phax cannot ask for a passphrase, so unlock your key first, with ssh-add or gpg-agent"
	switch {
	case err == nil || ctx.Err() != nil:
		return id, err
	case signing.Err() != nil:
		return "", fault.New(fault.UnsafeGit, "signing the commit did not finish in %s: %s", signingTimeout, unlock)
	}
	return "", fault.New(fault.UnsafeGit, "signing the commit failed: %s", unlock).Showing(stderrOf(err))
}

type identity struct{ author, committer person }

// person is a name with its address. The date is empty unless the environment fixes it.
type person struct{ name, date string }

func (p person) String() string {
	if p.date == "" {
		now := time.Now()
		p.date = fmt.Sprintf(" %d %s", now.Unix(), now.Format("-0700"))
	}
	return p.name + p.date
}

// CheckIdentity refuses a repository in which git cannot name the committer.
func (r *Repo) CheckIdentity(ctx context.Context) error {
	_, err := r.identity()
	return cmp.Or(ctx.Err(), err)
}

func (r *Repo) readIdentity(ctx context.Context) (id identity, err error) {
	for role, p := range map[string]*person{"GIT_AUTHOR": &id.author, "GIT_COMMITTER": &id.committer} {
		out, err := r.Run(ctx, "var", role+"_IDENT")
		if ExitedWith(err, 128) {
			return id, fault.New(fault.UnsafeGit, "git has no identity to commit with").
				Then(`git config --global user.name "Your Name" && git config --global user.email you@example.com`)
		} else if err != nil {
			return id, err
		}
		end := strings.LastIndexByte(out, '>') + 1
		p.name = out[:end]
		if os.Getenv(role+"_DATE") != "" {
			p.date = strings.TrimSuffix(out[end:], "\n")
		}
	}
	return id, nil
}

// Reachable returns those of commits that are tip or its ancestors.
func (r *Repo) Reachable(ctx context.Context, tip ID, commits []ID) ([]ID, error) {
	args := []string{"rev-list", "^" + string(tip)}
	for _, c := range commits {
		args = append(args, string(c))
	}
	out, err := r.Run(ctx, append(args, "--")...)
	if err != nil {
		return nil, err
	}
	// git has listed the commits that tip does not reach.
	return slices.DeleteFunc(slices.Clone(commits), func(c ID) bool { return strings.Contains(out, string(c)) }), nil
}
