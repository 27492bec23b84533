package outside

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"phax.dev/phax/exec/host/proc"
)

// Programs remembers each program as it first saw it. The zero value is ready, and safe for concurrent use.
type Programs struct {
	mu   sync.Mutex
	seen map[lookup][]string
}

// lookup is a program's name, and the PATH on which to find it.
type lookup struct{ name, path string }

// Fingerprints returns those of the programs outside the tree that a command is seen to start,
// and of their interpreters. env holds the command's own VAR=x words.
func (p *Programs) Fingerprints(argv, env []string) []string {
	path := proc.Getenv(append([]string{"PATH=" + os.Getenv("PATH")}, env...), "PATH")
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.seen == nil {
		p.seen = map[lookup][]string{}
	}
	return p.ofCommand(argv, path)
}

func (p *Programs) ofCommand(argv []string, path string) (marks []string) {
	for _, name := range started(argv) {
		marks = append(marks, p.ofProgram(lookup{name, path})...)
	}
	return marks
}

func (p *Programs) ofProgram(program lookup) []string {
	if marks, ok := p.seen[program]; ok {
		return marks
	}
	// This ends the search at a script that names itself as its interpreter.
	p.seen[program] = nil
	file, found := program.find()
	if !found {
		return nil
	}
	mark, content := fingerprint(file, maxRead)
	marks := append([]string{program.name + " " + file + " " + mark}, p.ofCommand(shebang(content), program.path)...)
	p.seen[program] = marks
	return marks
}

// find returns the file that the name leads to, through any links. What is relative is in the tree, and not found.
func (l lookup) find() (file string, found bool) {
	file = l.name
	if !filepath.IsAbs(file) {
		if strings.Contains(file, "/") {
			return "", false
		}
		folders := slices.DeleteFunc(filepath.SplitList(l.path), func(dir string) bool { return !filepath.IsAbs(dir) })
		var err error
		file, err = proc.LookPath(l.name, "/", []string{"PATH=" + strings.Join(folders, ":")})
		if err != nil {
			return "", false
		}
	}
	file, err := filepath.EvalSymlinks(file)
	return file, err == nil
}

// shebang returns the command in a script's first line.
func shebang(script []byte) []string {
	rest, isScript := bytes.CutPrefix(script, []byte("#!"))
	if !isScript {
		return nil
	}
	line, _, _ := bytes.Cut(rest, []byte("\n"))
	return strings.Fields(string(line))
}
