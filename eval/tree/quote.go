package tree

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"cuelang.org/go/cue/errors"

	"phax.dev/phax/eval/diag"
)

// quote reports the errors of a verdict on n in CUE's words, each at its place in the data.
func (s *Schema) quote(verdict error, n *Node, root *trail, found *diag.List) {
	var reported []*Node
	for _, e := range errors.Errors(verdict) {
		// CUE's paths start with the definition's own.
		path := e.Path()
		path = path[min(len(path), len(s.value.Path().Selectors())):]
		way, at := n.follow(path, root)
		// What follows the error of a disjunction is one for each of its branches.
		if found.Long() || slices.ContainsFunc(way, func(on *Node) bool { return slices.Contains(reported, on) }) {
			continue
		}
		culprit := way[len(way)-1]
		reported = append(reported, culprit)
		name := strings.Join(append([]string{at.String()}, path[len(way)-1:]...), ".")
		found.Errorf(culprit.Pos(), "%s: %s", name, reason(e))
	}
}

// follow returns n and the nodes on a path of CUE's from it, as far as the data has them.
func (n *Node) follow(path []string, at *trail) ([]*Node, *trail) {
	way := []*Node{n}
	for _, label := range path {
		step := &trail{parent: at, key: label}
		if key, err := strconv.Unquote(label); err == nil {
			step.key = key
		}
		next := n.Get(step.key)
		if i, err := strconv.Atoi(label); err == nil && n.IsList() && i < len(n.children) {
			next, step.index = n.children[i], i+1
		}
		if next == nil {
			break
		}
		n = next
		at = step
		way = append(way, next)
	}
	return way, at
}

// reason returns an error's message, with long values cut short.
func reason(e errors.Error) string {
	format, args := e.Msg()
	if strings.Contains(format, "empty disjunction") {
		return "it has none of the forms that are allowed"
	}
	if strings.HasPrefix(format, "incomplete value") {
		return "it needs more fields to tell which of its forms it has"
	}
	args = slices.Clone(args)
	for i, arg := range args {
		if text := fmt.Sprint(arg); clip(text) != text {
			args[i] = clip(text)
		}
	}
	return fmt.Sprintf(format, args...)
}
