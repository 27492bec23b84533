package eval

import (
	"strings"

	"phax.dev/phax/eval/diag"
	"phax.dev/phax/eval/tree"
)

// use is one entry of a phase's files.
type use struct {
	phase *step
	list  string
	entry *tree.Node
}

// checkFiles reports planned files that contradict the order of the phases.
func (c *compiler) checkFiles(order []*step) {
	var paths []string
	uses := map[string][]use{}
	for _, s := range order {
		for _, list := range []string{"delete", "create", "edit", "optional"} {
			for _, entry := range s.Get("files", list).All() {
				path := cleanPath(entry.Text())
				if !entry.Valid() {
					continue
				}
				if uses[path] == nil {
					paths = append(paths, path)
				}
				uses[path] = append(uses[path], use{s, list, entry})
			}
		}
	}
	for _, path := range paths {
		if len(uses[path]) > 1 && !c.checkCreation(path, uses[path]) {
			c.checkUnordered(path, uses[path])
		}
	}
}

// checkCreation reports a file that is created twice, or edited before it is there.
func (c *compiler) checkCreation(path string, uses []use) (reported bool) {
	var created *use
	var early []use
	for _, u := range uses {
		switch {
		case strings.ContainsAny(path, "*?{") || strings.HasSuffix(u.entry.Text(), "/"):
			// Several phases can create files under one glob or folder.
			return false
		case u.list == "delete":
			created, early = nil, nil
		case created != nil && created.phase == u.phase:
		case u.list == "create" && created != nil:
			d := c.found.Add(c.aboutFiles, u.entry.Pos(), "%s is created by both %s and %s",
				path, created.phase.Key, u.phase.Key)
			d.Also = created.entry.Pos()
			return true
		case u.list == "create":
			created = &u
		case u.list == "edit" && (created == nil || !u.phase.after(created.phase)):
			early = append(early, u)
		}
		if created != nil && len(early) > 0 {
			d := c.found.Add(c.aboutFiles, early[0].entry.Pos(),
				"phase %s edits %s but does not come after %s, which creates it",
				early[0].phase.Key, path, created.phase.Key)
			d.Also = created.entry.Pos()
			return true
		}
	}
	return false
}

// checkUnordered warns of phases that may run at once and plan the same file.
// uses are in an order of execution, so all are ordered if all neighbours are.
func (c *compiler) checkUnordered(path string, uses []use) {
	for i, u := range uses[1:] {
		if before := uses[i]; u.phase != before.phase && !u.phase.after(before.phase) {
			d := c.found.Add(diag.Warning, u.entry.Pos(),
				"phases %s and %s both plan %s and neither needs the other, so their changes may conflict",
				before.phase.Key, u.phase.Key, path)
			d.Also = before.entry.Pos()
			return
		}
	}
}
