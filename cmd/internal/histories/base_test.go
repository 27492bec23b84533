package histories

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"strings"
)

// This file has the steps that move the base.

// branch is what the model knows of a branch that runs start from.
type branch struct {
	name   string
	landed map[task]landing
	// landedMends has the mends that were ever merged into it, by their notes.
	landedMends map[string]bool
	// pushed is a result that waits to be merged into it, or nil.
	pushed *result
	// revertible are the commits of its last landing or revert.
	revertible []taskCommit
}

func (b *branch) copyAs(name string) *branch {
	return &branch{
		name:        name,
		landed:      maps.Clone(b.landed),
		landedMends: maps.Clone(b.landedMends),
		revertible:  b.revertible,
	}
}

// visit is a plan and a base that have had a result.
type visit struct {
	plan   plan
	base   string
	branch *branch
}

// goBack resets the branch and the plan to those of an earlier result, which must then come out again.
func (h *history) goBack() bool {
	head := h.head()
	v, ok := pickWhere(h.random, h.visited, func(v visit) bool { return v.base != head && h.descendsFrom(v.base) })
	if !ok || h.tasksMade+len(v.plan.phases) > mostTasks {
		return false
	}
	h.tell("reset %s by %s commits, and go back to the plan %q",
		h.branch.name, h.git("rev-list", "--count", v.base+"..HEAD"), v.plan.phases)
	h.git("reset", "-q", "--hard", v.base)
	h.branch = v.branch.copyAs(h.branch.name)
	h.plan = v.plan.clone()
	h.redefined()
	return true
}

func (h *history) switchBranch() bool {
	if h.otherBranch == nil {
		h.git("branch", "side")
		h.otherBranch = h.branch.copyAs("side")
	}
	h.branch, h.otherBranch = h.otherBranch, h.branch
	h.tell("switch to %s", h.branch.name)
	h.git("switch", "-q", h.branch.name)
	h.writePlan()
	return true
}

func (h *history) commitUnrelated() bool {
	if h.random.IntN(3) == 0 {
		h.tell("make an empty commit")
	} else {
		h.tell("commit an unrelated file")
		write(h.repo(), "unrelated", fmt.Sprintln(h.nextSerial()))
	}
	h.commit("Do something else")
	return true
}

// editNearTask writes just where a task does. Unless the task has landed, most kinds of task then conflict.
func (h *history) editNearTask() bool {
	fileOf := func(t task) string {
		if h.has(t.path()) {
			return t.path()
		}
		return t.pathAfter()
	}
	p, ok := pickWhere(h.random, h.plan.phases, func(p phase) bool {
		return p.task.kind != linking && h.has(fileOf(p.task))
	})
	if !ok {
		return false
	}
	path := fileOf(p.task)
	line := fmt.Sprint("person-", h.nextSerial())
	h.tell("append %s to %s", line, path)
	write(h.repo(), path, read(h.repo(), path)+line+"\n")
	h.commit("Add a line")
	return true
}

// gateScript prints the rules that are broken. A rule is a file with a condition; if that holds,
// the tree must have a file of the same name in fixes/.
const gateScript = `tick || exit
broken=0
for rule in rules/*; do
	if [ -e "$rule" ] && [ ! -e "fixes/${rule#rules/}" ] && . "./$rule"; then
		echo "${rule#rules/}"
		broken=1
	fi
done
exit $broken
`

const rulesFolder = "rules/"

// A rule's name starts with one of these, which says how the agent meets it.
const (
	// easyRule is one that it satisfies.
	easyRule = "easy"
	// hardRule is one that it leaves to a person.
	hardRule = "hard"
	// trapRule is one that makes it undo all the work in its worktree.
	trapRule = "trap"
)

// rules returns the paths of the base's rules.
func (h *history) rules() []string {
	rules, err := fs.Glob(os.DirFS(h.repo()), rulesFolder+"*")
	must(err)
	return rules
}

// addRule makes the gate red for the base itself, for one task, or for two tasks together.
func (h *history) addRule() bool {
	if len(h.plan.phases) == 0 {
		return false
	}
	conditions := []string{"true"}
	subjects := []string{"the base"}
	for range pick(h.random, []int{0, 1, 1, 1, 2, 2}) {
		t := pick(h.random, h.plan.phases).task
		conditions = append(conditions, t.commands().isDone)
		subjects = append(subjects, t.String())
	}
	name := fmt.Sprint(pick(h.random, []string{easyRule, easyRule, hardRule}), "-", h.nextSerial())
	h.tell("add the rule %s, which refuses %s", name, strings.Join(subjects, " with "))
	write(h.repo(), rulesFolder+name, strings.Join(conditions, " && ")+"\n")
	h.commit("Add a rule")
	return true
}

func (h *history) removeRule() bool {
	rules := h.rules()
	if len(rules) == 0 {
		return false
	}
	h.dropRule(pick(h.random, rules))
	return true
}

func (h *history) dropRule(path string) {
	h.tell("remove %s", path)
	h.git("rm", "-q", path)
	h.commit("Remove a rule")
}

func (h *history) collectGarbage() bool {
	h.tell("git gc --prune=now, with no reflog")
	h.git("reflog", "expire", "--expire=now", "--all")
	h.git("gc", "-q", "--prune=now")
	return true
}
