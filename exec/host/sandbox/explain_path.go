package sandbox

import (
	"context"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// How a refusal or a missing file reads in the output of shells, Go, Node, Python, Java and Rust.
var (
	refusals = []string{
		"permission denied", "operation not permitted", "read-only file system", "eacces", "eperm", "erofs",
	}
	absences = []string{
		"no such file", "enoent", "not found", "cannot find", "does not exist", "can't open", "cannot open",
		"cannot connect", "failed to read", "connection refused",
	}
)

// A path is quoted, or else ends at a space or a colon.
var pathPattern = sync.OnceValue(func() *regexp.Regexp {
	const inQuotes = "['\"`‘]([^'\"`’\n]*[/.][^'\"`’\n]*)['\"`’]"
	const bare = "(?:^|[\\s=(]|unix://)([\\w.~-]*[/.][^\\s:'\"`,)]+)"
	return regexp.MustCompile(inQuotes + "|" + bare)
})

// path finds the files that the sandbox hid or kept from being written.
func (e explainer) path() string {
	var unwritable []string
	for i, line := range e.lines {
		refused := mentions(line, refusals...)
		if !refused && !mentions(line, absences...) {
			continue
		}
		for _, path := range e.pathsNear(i) {
			if sentence := e.explainHidden(path); sentence != "" {
				return sentence
			}
			if refused && e.couldBeWritten(path) {
				unwritable = append(unwritable, path)
				break
			}
		}
	}
	if len(unwritable) == 0 {
		return ""
	}
	folder := e.layout.locator.short(e.folderToWrite(unwritable))
	return hint("The sandbox denied a write to "+unwritable[0], allowWrite, quoted(folder)...)
}

// pathsNear returns the paths that a line may be about, the likeliest first. A shell names
// its script before the file, Cargo names the file a few lines before the cause, and npm after it.
func (e explainer) pathsNear(i int) []string {
	const reach = 3
	paths := e.pathsIn(e.lines[i])
	for _, line := range e.lines[i+1 : min(len(e.lines), i+1+reach)] {
		if strings.Contains(line, " path /") {
			paths = append(paths, e.pathsIn(line)...)
		}
	}
	for j := i - 1; j >= max(0, i-reach) && len(paths) == 0; j-- {
		paths = e.pathsIn(e.lines[j])
	}
	return paths
}

// pathsIn returns the paths in a line, the last first, as they would be for a command in the user's checkout.
func (e explainer) pathsIn(line string) []string {
	var paths []string
	for _, match := range slices.Backward(pathPattern().FindAllStringSubmatch(line, -1)) {
		path := strings.TrimSuffix(match[1]+match[2], ".")
		if e.walls.strength() == Fence {
			path = moved(path, private(e.policy.Private).home(), e.layout.locator.home)
			// A path that has climbed out of the worktree meant a neighbour of the checkout.
			if !within(path, e.policy.Private) && !within(path, e.policy.Worktree) {
				path = moved(path, filepath.Dir(e.policy.Worktree), filepath.Dir(e.policy.Root))
			}
		}
		paths = append(paths, resolve(e.layout.locator.expand(moved(path, e.policy.Worktree, e.policy.Root))))
	}
	return paths
}

// explainHidden explains a file that the user has, and that the command did not find.
func (e explainer) explainHidden(path string) string {
	l := e.layout
	inFence := e.walls.strength() == Fence
	holder := l.at(path)
	switch {
	case path == "" || !exists(path) || withinAny(path, l.sealed()):
		return ""
	case holder.path == path && isFolder(path) && holder.access != hidden:
		return ""
	case isSocket(path) && holder.access != writable:
		return hint("The sandbox does not reach the socket "+path, allowWrite, quoted(l.locator.short(path))...)
	case holder.access == checkout:
		return e.explainCheckout(path)
	case inFence && !within(path, e.policy.Root) && strings.Contains(e.output, e.relativeToWorktree(path)):
		return "The fence cannot show " + path + " beside the worktree: it lies outside the repository, " +
			"and a relative path leads to it. Depend on it by its absolute path; or, " + toGetTheBox() + "."
	case holder.access.showsOriginal() || holder.access == scratch && inFence || path == l.home:
		return ""
	}
	return hint("The sandbox hides "+path, allowRead, quoted(l.locator.short(e.folderToRead(path, holder)))...)
}

// relativeToWorktree returns how the output would end a neighbour's path, if a command sought it from the worktree.
func (e explainer) relativeToWorktree(path string) string {
	relative, _ := filepath.Rel(e.policy.Root, path)
	if sought := filepath.Join(e.policy.Worktree, relative); strings.Contains(e.output, sought) {
		return sought
	}
	return relative
}

func (e explainer) explainCheckout(path string) string {
	relative := strings.TrimPrefix(path, e.policy.Root+"/")
	_, err := os.Lstat(filepath.Join(e.policy.Worktree, relative))
	if err == nil && e.walls.strength() == Fence && strings.Contains(e.output, path) {
		return "The fence hides your checkout, and the command went to " + path + " instead of the worktree's copy. " +
			"Have it use a relative path; or, " + toGetTheBox() + "."
	}
	ignored := e.layout.outermostIgnored(context.Background(), path)
	if err == nil || ignored == "" {
		return ""
	}
	ignored = strings.TrimPrefix(ignored, e.policy.Root+"/")
	cause := "git ignores " + ignored + " in your checkout, so a worktree lacks it unless setup makes it"
	return hint(cause, "copy", quoted(ignored)...)
}

// toolParents are the folders in which each tool has one of its own.
var toolParents = []string{"~/.cache", "~/.config", "~/.local/share", "~/.local/state", "~/Library/Caches"}

// folderToRead returns the whole of the tool or the project that a hidden path is part of.
func (e explainer) folderToRead(path string, holder place) string {
	l := e.layout
	for _, usual := range l.tools.Credentials {
		if store := resolve(l.locator.locate(usual)); within(path, store) {
			return store
		}
	}
	for dir := path; within(dir, holder.path) && dir != holder.path; dir = filepath.Dir(dir) {
		above := l.locator.short(filepath.Dir(dir))
		isTools := above == "~" && strings.HasPrefix(filepath.Base(dir), ".") || slices.Contains(toolParents, above)
		if isTools || exists(filepath.Join(dir, ".git")) {
			return dir
		}
	}
	if dir := filepath.Dir(path); !isFolder(path) && !l.isTooWide(dir) {
		return dir
	}
	return path
}

// couldBeWritten reports whether a grant would let a command write a path.
func (e explainer) couldBeWritten(path string) bool {
	top, _, _ := strings.Cut(strings.TrimPrefix(path, "/"), "/")
	// A path whose first folder does not exist is more likely a web server's route.
	if path == "" || !exists("/"+top) || withinAny(path, append(e.layout.sealed(), "/proc", "/sys", "/dev/null")) {
		return false
	}
	a := e.layout.accessTo(path)
	if e.walls.strength() == Fence {
		return a != writable && a != checkout && strings.Contains(e.output, path)
	}
	return a == readOnly
}

// folderToWrite returns one folder that holds as many of the paths as is sensible.
func (e explainer) folderToWrite(paths []string) string {
	const shallowest = 2
	tooWide := func(dir string) bool { return strings.Count(dir, "/") < shallowest || e.layout.isTooWide(dir) }
	if holder := e.layout.at(paths[0]); holder.access == readOnly && !tooWide(holder.path) {
		return holder.path
	}
	// A new file takes a writable folder.
	dir := filepath.Dir(paths[0])
	if tooWide(dir) || len(paths) == 1 && exists(paths[0]) {
		return paths[0]
	}
	for _, path := range paths[1:] {
		wider := dir
		for !within(path, wider) {
			wider = filepath.Dir(wider)
		}
		if !tooWide(wider) {
			dir = wider
		}
	}
	return dir
}
