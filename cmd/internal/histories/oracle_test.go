package histories

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// judgeResult holds the branch to all that exit 0 promises.
func (h *history) judgeResult(ended outcome) {
	s, _ := h.status()
	if !s.Verified {
		fail("exit 0 is not verified", "%s", ended.output)
	}
	clone := filepath.Join(h.dir, "clone")
	must(os.RemoveAll(clone))
	h.git("clone", "-q", "--shared", "--template=", "--branch", resultBranch, ".", clone)
	if gate := h.execute(clone, "sh", "gate.sh"); gate.exit != 0 {
		fail("the gate fails on a fresh clone", "%s\n%s", gate.output, ended.output)
	}
	r := &result{commit: h.git("rev-parse", resultBranch), base: h.head(), branch: h.branch}
	if h.tryGit("merge-base", "--is-ancestor", r.base, r.commit).exit != 0 {
		fail("the result does not descend from the base", "%s", ended.output)
	}

	want := readTree(h.repo())
	if !h.tracked {
		delete(want, planFile)
		delete(want, configFile)
	}
	for _, p := range h.plan.phases {
		if !h.hasLanded(p.task) {
			want.apply(p.task)
			r.phases = append(r.phases, p)
		}
	}
	got := readTree(clone)
	for _, m := range h.mends {
		h.judgeMend(m, got, want, s, ended)
	}
	mends := slices.DeleteFunc(slices.Clone(h.mends), func(m mend) bool { return !h.mayHave(m) })
	for _, m := range mends {
		_, inBase := want[m.note]
		_, inResult := got[m.note]
		if inResult && !inBase {
			want[m.note] = m.noteFile()
			r.mends = append(r.mends, m.note)
		}
	}
	fixes := addedFixes(got, want)
	for _, rule := range fixes {
		want[fixesFolder+rule] = file{plainFile, rule + "\n"}
	}
	if differences := compare(got, want); differences != "" {
		fail("the tree does not have each change exactly once", "%s\n%s", differences, ended.output)
	}
	h.judgeFixes(clone, fixes, r, ended)
	h.judgeWork()
	h.judgeSameness(r, mends, ended)

	for _, node := range s.nodes() {
		h.passed[h.workID(node.ID)] = true
	}
	h.latest = r
	h.visited = append(h.visited, visit{h.plan.clone(), r.base, h.branch.copyAs(h.branch.name)})
}

// addedFixes returns the rules that a result satisfies and its base does not.
func addedFixes(result, base tree) (rules []string) {
	for _, path := range slices.Sorted(maps.Keys(result)) {
		rule, isFix := strings.CutPrefix(path, fixesFolder)
		if _, inBase := base[path]; isFix && !inBase {
			rules = append(rules, rule)
		}
	}
	return rules
}

// judgeFixes holds that where the gate would pass with no fix, the only fixes are those of first changes and mends.
// It spoils the clone.
func (h *history) judgeFixes(clone string, fixes []string, r *result, ended outcome) {
	var belonging []string
	for _, p := range r.phases {
		belonging = append(belonging, h.calls.firstFixes[h.workID(p.id)]...)
	}
	for _, m := range h.mends {
		if h.mayHave(m) {
			belonging = append(belonging, m.rules...)
		}
	}
	stale := slices.DeleteFunc(slices.Clone(fixes), func(rule string) bool { return slices.Contains(belonging, rule) })
	if len(stale) == 0 {
		return
	}
	for _, rule := range fixes {
		must(os.Remove(filepath.Join(clone, fixesFolder, rule)))
	}
	if h.execute(clone, "sh", "gate.sh").exit == 0 {
		fail("a fix outlives what it fixed", "the fixes of %s\n%s", stale, ended.output)
	}
}

// judgeSameness holds that the same plan, base and mends give the same tree, down to the order of its lines.
func (h *history) judgeSameness(r *result, mends []mend, ended outcome) {
	situation := fmt.Sprint(h.workID(resultNode), r.tasks(), h.git("rev-parse", "HEAD^{tree}"))
	for _, m := range mends {
		situation += fmt.Sprint(m.note, m.released, h.branch.landedMends[m.note])
	}
	now := h.git("rev-parse", resultBranch+"^{tree}")
	if before, seen := h.trees[situation]; seen {
		h.seen[seenRepeat]++
		if before != now {
			diff := h.tryGit("diff", before, now).output
			fail("the same plan and base give another tree", "%s\n%s", diff, ended.output)
		}
	}
	h.trees[situation] = now
}
