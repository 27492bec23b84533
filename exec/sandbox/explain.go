package sandbox

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"phax.dev/phax/eval/dag"
)

// How a refusal by the sandbox reads in the output of shells, Go, Node, Python and Rust.
var (
	fileRefusals    = []string{"permission denied", "operation not permitted", "read-only file system", "eacces", "eperm", "erofs"}
	absences        = []string{"no such file", "enoent", "not found"}
	networkRefusals = []string{"not on the allow list", "403 forbidden", "response 403", "error: 403"}
)

var (
	// A path is quoted, or else ends at a space or a colon.
	pathPattern = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile("['\"`‘](/[^'\"`’\n]+)['\"`’]|(?:^|[\\s=(])((?:\\.\\.)?/[^\\s:'\"`,)]+)|unix://(/[^\\s:]+)")
	})
	hostPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`https?://([\w.-]+)`) })
)

// Explain reads the output of a failed command. If the sandbox seems to be the cause, it
// returns a sentence that names the path, host or variable, and the setting that allows it.
func (p Policy) Explain(output string) string {
	if p.Security.Mode == dag.Unsafe {
		return ""
	}
	lines := strings.Split(output, "\n")
	for i, line := range lines {
		sentence, isolated := "", p.Security.Mode == dag.Isolated
		switch {
		case isolated && mentions(line, networkRefusals):
			sentence = p.explainHost(line)
		case mentions(line, fileRefusals):
			sentence = p.explainRefusal(lines, i)
		case isolated && mentions(line, absences):
			if path := p.pathIn(line); p.outOfSight(path) {
				sentence = p.explainHidden(path, path)
			}
		}
		if sentence != "" {
			return sentence
		}
	}
	for _, name := range p.SecretEnv() {
		if strings.Contains(output, name) {
			return fmt.Sprintf("The sandbox withholds %s: to pass it to commands, add %[1]q to security.passEnv in phax.cue.", name)
		}
	}
	return ""
}

// explainRefusal finds the path that lines[i] is about. Cargo names it a few lines
// before the cause, and npm in a field after it.
func (p Policy) explainRefusal(lines []string, i int) string {
	const reach = 3
	near := slices.Clone(lines[max(0, i-reach) : i+1])
	for _, line := range lines[i+1 : min(len(lines), i+1+reach)] {
		if strings.Contains(line, " syscall ") || strings.Contains(line, " path /") {
			near = append(near, line)
		}
	}
	for j, line := range slices.Backward(near) {
		if path := p.pathIn(line); path != "" {
			return p.explainPath(path, mentions(strings.Join(near[max(0, j-1):], " "), []string{"mkdir", "director"}))
		}
	}
	return ""
}

func mentions(line string, phrases []string) bool {
	line = strings.ToLower(line)
	return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(line, phrase) })
}

func (p Policy) explainHost(line string) string {
	host := "HOST"
	if match := hostPattern().FindStringSubmatch(line); match != nil {
		host = match[1]
	}
	if dag.MatchAny(p.Security.Network.AllowDomains, host) {
		return ""
	}
	return fmt.Sprintf(`The sandbox may have blocked a host: to allow it, set security.network to {profile: "dev-allowlist", allowDomains: [%q]} in phax.cue.`, host)
}

// pathIn returns the last path in a line, since a shell names itself or its script first.
func (p Policy) pathIn(line string) string {
	paths := pathPattern().FindAllStringSubmatch(line, -1)
	if len(paths) == 0 {
		return ""
	}
	path := strings.Join(paths[len(paths)-1][1:], "")
	if !filepath.IsAbs(path) {
		path = filepath.Join(p.Worktree, path)
	}
	return resolve(filepath.Clean(path))
}

// outOfSight reports whether path is there, in the part of the home folder that isolated hides.
func (p Policy) outOfSight(path string) bool {
	l := p.layout()
	return within(path, l.userHome) && len(existing([]string{path})) > 0 &&
		!withinAny(path, slices.Concat(p.writable(), l.toolchains, l.allowRead))
}

func (p Policy) explainHidden(path, allow string) string {
	return fmt.Sprintf("The sandbox hides %s: to let commands read it, add %q to security.filesystem.allowRead in phax.cue.", path, p.layout().short(allow))
}

func (p Policy) explainPath(path string, folder bool) string {
	l := p.layout()
	info, err := os.Stat(path)
	socket := err == nil && info.Mode()&os.ModeSocket != 0
	if withinAny(path, p.writable()) && !socket {
		return ""
	}
	if i := slices.IndexFunc(l.hidden, func(store string) bool { return within(path, store) }); i >= 0 {
		return p.explainHidden(path, l.hidden[i])
	}
	if withinAny(path, l.sealed) {
		return fmt.Sprintf("The sandbox denied a write to %s: your checkout, its .git and phax's state are never writable, not even by security.filesystem.allowWrite, so have the command write in its own folder or in $TMPDIR.", path)
	}
	allow, first := path, ""
	if dir := filepath.Dir(path); err != nil && !folder {
		switch top, _, _ := strings.Cut(path[1:], "/"); {
		case len(existing([]string{"/" + top})) == 0:
			return "" // more likely a route than a file
		case holdsAny(dir, l.sealed):
			first = "create the file and "
		default:
			allow = dir // a new file takes a writable folder
		}
	}
	return fmt.Sprintf("The sandbox denied a write to %s: to allow it, %sadd %q to security.filesystem.allowWrite in phax.cue.", path, first, l.short(allow))
}

// short writes a path as a profile would.
func (l *layout) short(path string) string {
	if l.userHome != "/" && within(path, l.userHome) {
		return "~" + strings.TrimPrefix(path, l.userHome)
	}
	return path
}
