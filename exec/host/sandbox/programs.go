package sandbox

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// systemFolders hold thousands of programs, none of which leads into a home folder.
var systemFolders = []string{"/bin", "/sbin", "/usr/bin", "/usr/sbin"}

// showPrograms makes all that is on PATH run, wherever it is installed.
func (l *layout) showPrograms() {
	for _, dir := range filepath.SplitList(os.Getenv("PATH")) {
		if !filepath.IsAbs(dir) || slices.Contains(systemFolders, dir) {
			continue
		}
		l.showAll(besideBin(l.reach(dir), l.home))
		entries, _ := os.ReadDir(dir)
		for _, entry := range entries {
			if entry.Type()&os.ModeSymlink != 0 && l.mayLeadOutOfSight(filepath.Join(dir, entry.Name())) {
				l.showProgram(filepath.Join(dir, entry.Name()))
			}
		}
	}
	for _, program := range l.policy.Programs {
		l.showProgram(l.locator.expand(program))
	}
}

// mayLeadOutOfSight is a quick test, which spares most links of a package manager from being followed.
func (l *layout) mayLeadOutOfSight(link string) bool {
	text, _ := os.Readlink(link)
	if !filepath.IsAbs(text) {
		text = filepath.Join(filepath.Dir(link), text)
	}
	return !l.accessTo(text).showsOriginal() || within(text, l.locator.home) && l.locator.home != l.home
}

func (l *layout) showProgram(program string) { l.showAll(installation(l.reach(program), l.home)) }

func (l *layout) showAll(paths []string) {
	for _, path := range paths {
		l.show(path, "")
	}
}

// installation returns what must be readable to run a program whose path has no links.
func installation(program, home string) []string {
	if dir := filepath.Dir(program); filepath.Base(dir) == "bin" || strings.Contains(program, "/node_modules/") {
		return besideBin(dir, home)
	}
	return []string{program}
}

// besideBin returns a folder of programs with the folders from which they load the rest.
func besideBin(dir, home string) []string {
	if before, _, isPackage := strings.Cut(dir, "/node_modules/"); isPackage {
		return []string{before + "/node_modules"}
	}
	prefix := filepath.Dir(dir)
	if filepath.Base(dir) != "bin" || prefix == home || prefix == filepath.Join(home, ".local") {
		return []string{dir}
	}
	// These mark a folder that holds nothing but an installation. Any other may be a project, with its secrets.
	for _, mark := range []string{"pyvenv.cfg", "conda-meta", "pkg/tool", "lib/modules", "lib/node_modules", "boot"} {
		if exists(filepath.Join(prefix, mark)) {
			return []string{prefix}
		}
	}
	parts := []string{dir}
	for _, name := range []string{"lib", "lib64", "libexec", "share", "include"} {
		parts = append(parts, filepath.Join(prefix, name))
	}
	return parts
}
