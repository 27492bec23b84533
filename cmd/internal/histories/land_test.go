package histories

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// This file has the steps that bring a result into the base, and those that change it there.

// result is a tip of phax's branch after exit 0.
type result struct {
	commit, base string
	branch       *branch
	// phases are those whose tasks it adds to its base.
	phases []phase
	// mends are the notes of the mends that it adds.
	mends []string
}

// landing is what has happened to a task since it landed.
type landing struct {
	// altered says that people have reworded it or moved its file.
	altered bool
	// takenBack is the serial of a commit that undid it without saying so, or 0.
	takenBack int
}

// taskCommit is a commit of the base that brings tasks, or that reverts them.
type taskCommit struct {
	id      string
	tasks   []task
	isMerge bool
	reverts bool
}

func (h *history) hasLanded(t task) bool {
	since, landed := h.branch.landed[t]
	return landed && h.answers[since.takenBack] != answerAgain
}

func (h *history) mayMergeLatest() bool {
	return h.latest != nil && h.latest.branch == h.branch && len(h.latest.phases) > 0
}

// push keeps the latest result as a pull request would, to be merged after further runs.
func (h *history) push() bool {
	if !h.mayMergeLatest() {
		return false
	}
	h.tell("push the result")
	h.git("update-ref", "refs/remotes/origin/for-"+h.branch.name, h.latest.commit)
	h.branch.pushed = h.latest
	return true
}

// dropResults forgets the results that were made before the landed tasks changed: they would bring the wrong ones.
func (h *history) dropResults() {
	h.latest = nil
	h.branch.pushed = nil
}

// landingWay is a way to merge a result. It returns the commits that bring the tasks, or nil if it gave up.
type landingWay struct {
	name string
	land func(*history, *result) []taskCommit
}

var landingWays = []landingWay{
	{"a merge", (*history).merge},
	{"a fast-forward", (*history).fastForward},
	{"a squash with git's message", func(h *history, r *result) []taskCommit { return h.squash(r, "--no-edit") }},
	{"a squash with no messages", func(h *history, r *result) []taskCommit { return h.squash(r, "-mAdd a feature") }},
	{"a squash with a list of messages", (*history).squashWithList},
	{"a rebase", (*history).rebase},
}

func (h *history) land() bool {
	r := h.branch.pushed
	which := "pushed"
	if r == nil {
		if !h.mayMergeLatest() {
			return false
		}
		r = h.latest
		which = "latest"
	}
	way := pick(h.random, landingWays)
	before := h.head()
	commits := way.land(h, r)
	if commits == nil {
		h.git("reset", "-q", "--hard", before)
		return false
	}
	h.tell("land the %s result by %s: %s", which, way.name, r.tasks())
	h.seen[way.name]++
	for _, p := range r.phases {
		h.branch.landed[p.task] = landing{}
		h.landedAs[p.task] = h.workID(p.id)
	}
	for _, note := range r.mends {
		h.branch.landedMends[note] = true
	}
	h.branch.revertible = commits
	h.dropResults()
	return true
}

func (r *result) tasks() (tasks []task) {
	for _, p := range r.phases {
		tasks = append(tasks, p.task)
	}
	return tasks
}

// stage runs a git command that merges, and resolves its conflicts. It gives up on one that has no markers.
func (h *history) stage(args ...string) bool {
	merged := h.tryGit(args...)
	if merged.exit == 0 {
		return true
	}
	conflicted := strings.Fields(h.git("diff", "--name-only", "--diff-filter=U"))
	if len(conflicted) == 0 {
		succeeded(merged)
	}
	for _, path := range conflicted {
		if !h.has(path) || !hasMarkers(read(h.repo(), path)) {
			return false
		}
		write(h.repo(), path, resolve(read(h.repo(), path)))
	}
	h.git("add", "-A")
	return true
}

func (h *history) commitStaged(message string) string {
	h.git("commit", "-q", "--allow-empty", message)
	return h.head()
}

func (h *history) merge(r *result) []taskCommit {
	if !h.stage("merge", "--no-ff", "--no-commit", r.commit) {
		return nil
	}
	whole := taskCommit{id: h.commitStaged("-mMerge the plan"), tasks: r.tasks(), isMerge: true}
	// People revert a merge as a whole, or the commits that it brought.
	return pick(h.random, [][]taskCommit{{whole}, {whole}, h.phaseCommits(r)})
}

func (h *history) fastForward(r *result) []taskCommit {
	if h.tryGit("merge", "--ff-only", r.commit).exit != 0 {
		return nil
	}
	return h.phaseCommits(r)
}

func (h *history) squash(r *result, message string) []taskCommit {
	if !h.stage("merge", "--squash", r.commit) {
		return nil
	}
	return []taskCommit{{id: h.commitStaged(message), tasks: r.tasks()}}
}

// squashWithList writes the message as a forge does.
func (h *history) squashWithList(r *result) []taskCommit {
	return h.squash(r, "-mAdd a feature (#1)\n\n"+h.git("log", "--reverse", "--format=* %B", r.base+".."+r.commit))
}

func (h *history) rebase(r *result) []taskCommit {
	commits := h.phaseCommits(r)
	for i, c := range commits {
		if !h.stage("cherry-pick", "--no-commit", c.id) {
			return nil
		}
		commits[i].id = h.commitStaged("--reuse-message=" + c.id)
	}
	return commits
}

// phaseCommits returns the commits of a result that are no merges, oldest first.
func (h *history) phaseCommits(r *result) (commits []taskCommit) {
	const format = "--format=%H %(trailers:key=Phax-Phase,valueonly,separator=%x2C)"
	listed := h.git("log", "--reverse", "--topo-order", "--no-merges", format, r.base+".."+r.commit)
	for line := range strings.Lines(listed) {
		id, node, _ := strings.Cut(strings.TrimSpace(line), " ")
		c := taskCommit{id: id}
		if p, ok := (plan{phases: r.phases}).find(node); ok {
			c.tasks = []task{p.task}
		}
		commits = append(commits, c)
	}
	return commits
}

// revert reverts the last landing or the last revert: all its commits, or one.
func (h *history) revert() bool {
	commits := h.branch.revertible
	if len(commits) == 0 {
		return false
	}
	if h.random.IntN(3) == 0 {
		commits = []taskCommit{pick(h.random, commits)}
	}
	before := h.head()
	var reverts []taskCommit
	for _, c := range slices.Backward(commits) {
		args := []string{"revert", "--no-commit", c.id}
		if c.isMerge {
			args = append(args, "--mainline=1")
		}
		if !h.stage(args...) {
			h.git("reset", "-q", "--hard", before)
			return false
		}
		reverts = append(reverts, taskCommit{id: h.commitStaged("--no-edit"), tasks: c.tasks, reverts: !c.reverts})
	}
	for _, c := range reverts {
		h.noteRevert(c)
	}
	h.branch.revertible = reverts
	h.dropResults()
	return true
}

func (h *history) noteRevert(c taskCommit) {
	if c.reverts {
		h.tell("revert the commit of %s", c.tasks)
		maps.DeleteFunc(h.branch.landed, func(t task, _ landing) bool { return slices.Contains(c.tasks, t) })
		return
	}
	h.seen[seenRevertedRevert]++
	h.tell("revert the revert of %s", c.tasks)
	for _, t := range c.tasks {
		h.branch.landed[t] = landing{}
	}
}

// alterLanded commits an edit of a task that is in the base as it landed, and is of one of these kinds.
func (h *history) alterLanded(kinds []taskKind, edit func(task) landing) bool {
	p, ok := pickWhere(h.random, h.plan.phases, func(p phase) bool {
		since, landed := h.branch.landed[p.task]
		return landed && since == landing{} && slices.Contains(kinds, p.task.kind)
	})
	if !ok {
		return false
	}
	h.branch.landed[p.task] = edit(p.task)
	h.commit("Tidy up")
	// A revert would now undo only part of the task.
	h.branch.revertible = nil
	return true
}

func (h *history) rewordLanded() bool {
	return h.alterLanded([]taskKind{appending, creating, editing}, func(t task) landing {
		h.tell("reword the line of %s", t)
		text := read(h.repo(), t.path())
		write(h.repo(), t.path(), strings.Replace(text, t.String(), t.String()+"-reworded", 1))
		return landing{altered: true}
	})
}

func (h *history) moveLanded() bool {
	return h.alterLanded([]taskKind{creating, editing, renaming, chmodding, linking, rewriting}, func(t task) landing {
		h.tell("move the file of %s", t)
		h.git("mv", t.pathAfter(), t.pathAfter()+".moved")
		return landing{altered: true}
	})
}

func (h *history) takeBack() bool {
	return h.alterLanded(taskKinds, func(t task) landing {
		h.tell("take %s back by hand", t)
		write(h.home(), "original", t.original())
		succeeded(h.shell(fmt.Sprintf(`{ %s; } <"$HOME/original"`, t.commands().undo)))
		h.dropResults()
		return landing{takenBack: h.nextSerial()}
	})
}
