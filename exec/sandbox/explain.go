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
	networkRefusals = []string{"blocked by network allowlist", "blocked-by-allowlist", "403 forbidden", ": forbidden", "response 403", "error: 403", "e403"}
)

var (
	// A path is quoted, or else ends at a space or a colon.
	pathPattern = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile("['\"`‘](/[^'\"`’\n]+)['\"`’]|(?:^|[\\s=(])((?:\\.\\.)?/[^\\s:'\"`,)]+)|unix://(/[^\\s:]+)")
	})
	hostPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`https?://([\w.-]+)`) })
)

// Explain reads the output of a failed command. If the sandbox seems to be the cause, it
// returns a sentence that names the path or host and the setting that allows it.
func (p Policy) Explain(output string) string {
	if p.Security.Mode == dag.Unsafe {
		return ""
	}
	lines := strings.Split(output, "\n")
	for i, line := range lines {
		if p.Security.Mode == dag.Isolated && mentions(line, networkRefusals) {
			return p.explainHost(line)
		}
		if !mentions(line, fileRefusals) {
			continue
		}
		// Cargo and npm name the path a few lines before the cause.
		const reach = 3
		for _, line := range slices.Backward(lines[max(0, i-reach) : i+1]) {
			paths := pathPattern().FindAllStringSubmatch(line, -1)
			// A shell names itself or its script first, and what it was refused last.
			if len(paths) > 0 {
				if sentence := p.explainPath(strings.Join(paths[len(paths)-1][1:], ""), line); sentence != "" {
					return sentence
				}
				break
			}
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
	if matchesAny(p.Security.Network.AllowDomains, host) {
		return ""
	}
	return fmt.Sprintf(`The sandbox may have blocked a host: to allow it, set security.network to {profile: "dev-allowlist", allowDomains: [%q]} in phax.cue.`, host)
}

func (p Policy) explainPath(path, line string) string {
	if !filepath.IsAbs(path) {
		path = filepath.Join(p.Worktree, path)
	}
	l := p.layout()
	path = resolve(filepath.Clean(path))
	info, err := os.Stat(path)
	socket := err == nil && info.Mode()&os.ModeSocket != 0
	if withinAny(path, p.Writable()) && !socket {
		return ""
	}
	if i := slices.IndexFunc(l.hidden, func(store string) bool { return within(path, store) }); i >= 0 {
		return fmt.Sprintf("The sandbox hides %s: to let commands read it, add %q to security.filesystem.allowRead in phax.cue.", path, l.short(l.hidden[i]))
	}
	if withinAny(path, l.sealed) {
		return fmt.Sprintf("The sandbox denied a write to %s: your checkout, its .git and phax's state are never writable, not even by security.filesystem.allowWrite, so have the command write in its own folder or in $TMPDIR.", path)
	}
	allow, first := path, ""
	if dir := filepath.Dir(path); err != nil && !mentions(line, []string{"mkdir", "director"}) {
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
