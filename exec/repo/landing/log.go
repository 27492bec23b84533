package landing

import (
	"context"
	"errors"
	"regexp"
	"slices"
	"strings"
	"sync"

	"phax.dev/phax/exec/repo/git"
	"phax.dev/phax/exec/repo/record"
)

// log is the base's commits since some origin, each after its ancestors.
type log struct {
	all []*commit
	// edited holds the paths that they edit, and written the versions that they give them.
	edited  map[string]bool
	written map[git.ID]bool
	// namePlan says that the message of one of them has the plan's trailer.
	namePlan bool
}

// commit is a commit of the base that is no merge.
type commit struct {
	git.Logged
	edits map[string]git.Edit
	// nodes are those of the plan that the message names in trailers. A squash may name many.
	nodes []string
}

func (h *History) logSince(ctx context.Context, origin git.ID) (*log, error) {
	if known := h.logs[origin]; known != nil {
		return known, nil
	}
	l := &log{edited: map[string]bool{}, written: map[git.ID]bool{}}
	// A base that this clone has never had can only be that of a mend which came by sync.
	if found, err := h.repo.Read(string(origin)); err != nil || found.ID == "" || origin == h.base {
		return l, err
	}
	logged, err := h.repo.Log(ctx, h.base, origin)
	if err != nil {
		return nil, err
	}
	for _, each := range logged {
		c := &commit{Logged: each, edits: map[string]git.Edit{}, nodes: nodesNamed(each.Message, h.plan)}
		for _, e := range each.Edits {
			c.edits[e.Path] = e
			l.edited[e.Path] = true
			l.written[e.After.ID] = true
		}
		l.all = append(l.all, c)
		l.namePlan = l.namePlan || len(c.nodes) > 0
	}
	h.logs[origin] = l
	return l, nil
}

// touches reports whether a commit edits the path of part, or writes its file anywhere.
func (l *log) touches(part git.Change) bool {
	return l.edited[part.Path] || part.New != "" && l.written[part.New]
}

func nodesNamed(message, plan string) (nodes []string) {
	ofPlan := false
	for line := range strings.Lines(message) {
		key, value, _ := strings.Cut(strings.TrimSpace(line), ": ")
		switch {
		case key == record.PlanTrailer:
			ofPlan = value == plan
		case key == record.PhaseTrailer && ofPlan:
			nodes = append(nodes, value)
		}
	}
	return nodes
}

var revertsCommit = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`This reverts commit ([0-9a-f]{7,64})\b`)
})

// saysItReverts reports whether the message is that of a revert, be it of what it may.
func (c *commit) saysItReverts() bool {
	return strings.HasPrefix(strings.ToLower(c.Message), "revert") || revertsCommit().MatchString(c.Message)
}

// reverts reports whether c's message says that it reverts one of targets, or a merge that brought one in.
func (h *History) reverts(ctx context.Context, c *commit, targets []git.ID) (bool, error) {
	if len(targets) == 0 {
		return false, nil
	}
	for _, match := range revertsCommit().FindAllStringSubmatch(c.Message, -1) {
		named, err := h.repo.ReadCommit(match[1])
		if err != nil {
			return false, err
		}
		if slices.Contains(targets, named.ID) {
			return true, nil
		}
		if len(named.Parents) < 2 {
			continue
		}
		after, afterErr := h.repo.Reachable(ctx, named.ID, targets)
		before, beforeErr := h.repo.Reachable(ctx, named.Parents[0], targets)
		if err := errors.Join(afterErr, beforeErr); err != nil || len(before) == 0 && len(after) > 0 {
			return true, err
		}
	}
	return false, nil
}
