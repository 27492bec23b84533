package histories

import (
	"fmt"
	"strings"
)

// task is the change that a phase is to make. But for the shared file, each task has files of its own.
type task struct {
	number int
	kind   taskKind
}

type taskKind string

const (
	appending taskKind = "append"
	creating  taskKind = "create"
	editing   taskKind = "edit"
	renaming  taskKind = "rename"
	deleting  taskKind = "delete"
	chmodding taskKind = "chmod"
	linking   taskKind = "link"
	rewriting taskKind = "binary"
)

// taskKinds lists appending often, since that is what makes phases conflict with each other.
var taskKinds = []taskKind{
	appending, appending, appending, appending, appending, creating, creating,
	editing, editing, renaming, deleting, chmodding, linking, rewriting,
}

const (
	sharedFile = "list"
	// mostTasks is the number of tasks whose files the first commit has.
	mostTasks = 16
)

// String returns the task's name, which is also the line that it writes.
func (t task) String() string { return fmt.Sprintf("task-%d-%s", t.number, t.kind) }

// path returns the file that the task makes or changes.
func (t task) path() string {
	switch t.kind {
	case appending:
		return sharedFile
	case creating, linking:
		return fmt.Sprintf("new/%d", t.number)
	case rewriting:
		return fmt.Sprintf("old/%d.bin", t.number)
	}
	return fmt.Sprintf("old/%d.txt", t.number)
}

// pathAfter returns where that file is once the task is done.
func (t task) pathAfter() string {
	if t.kind == renaming {
		return t.path() + ".renamed"
	}
	return t.path()
}

// original returns the task's file as the first commit has it. No two are alike, lest git see renames.
func (t task) original() string {
	if t.kind == rewriting {
		return fmt.Sprintf("\x00file %d\n", t.number)
	}
	var text strings.Builder
	for line := range 8 {
		fmt.Fprintf(&text, "line %d of file %d\n", line, t.number)
	}
	return text.String()
}

// commands are shell lines about a task.
type commands struct {
	// do is not idempotent: a second time, it doubles a line or fails.
	do     string
	isDone string
	// undo takes the change back, given the original file on its standard input.
	undo string
}

func (t task) commands() commands {
	const (
		hasLine  = "grep -qsax NAME FILE"
		dropLine = "grep -vx NAME FILE >rest; cat rest >FILE; rm rest"
	)
	c := map[taskKind]commands{
		appending: {"echo NAME >>FILE", hasLine, dropLine},
		editing:   {"echo NAME >>FILE", hasLine, dropLine},
		creating:  {"echo NAME >>FILE", hasLine, "rm FILE"},
		renaming:  {"mv FILE FILE.renamed", "test -e FILE.renamed", "mv FILE.renamed FILE"},
		deleting:  {"rm FILE", "test ! -e FILE", "cat >FILE"},
		chmodding: {"test ! -x FILE && chmod +x FILE", "test -x FILE", "chmod -x FILE"},
		linking:   {"ln -s ../old/NUMBER.txt FILE", "test -L FILE", "rm FILE"},
		rewriting: {`printf '\000\nNAME\n' >FILE`, hasLine, "cat >FILE"},
	}[t.kind]
	fill := strings.NewReplacer("NAME", t.String(), "FILE", t.path(), "NUMBER", fmt.Sprint(t.number)).Replace
	return commands{fill(c.do), fill(c.isDone), fill(c.undo)}
}
