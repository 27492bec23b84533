package guard

import (
	"encoding/json"
	"path"
	"slices"
	"strings"
	"unicode"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"phax.dev/phax/eval/dag"
	"phax.dev/phax/exec/repo/git"
)

// uses are the parts of the repository that decide what the gates do.
type uses struct {
	// scripts are the programs, and interpreters' scripts, given by a path.
	scripts   []string
	makefiles []string
	// tasks are the words after a package manager, any of which may name a script in a package.json.
	tasks []string
}

var (
	shells          = []string{"sh", "bash", "dash", "zsh", "ksh"}
	interpreters    = strings.Fields("python node deno bun tsx ts-node ruby perl php pwsh lua source .")
	wrappers        = []string{"env", "exec", "time", "timeout", "nice", "npx", "uv", "poetry", "xvfb-run"}
	packageManagers = []string{"npm", "pnpm", "yarn", "bun", "turbo"}
	makefileNames   = []string{"Makefile", "makefile", "GNUmakefile"}
)

func usesOf(gates []dag.Gate) *uses {
	u := new(uses)
	for _, g := range gates {
		u.add(g.Dir, g.Command.Argv)
	}
	return u
}

func (u *uses) add(dir string, argv []string) {
	if len(argv) == 0 {
		return
	}
	name, args := path.Base(argv[0]), argv[1:]
	if strings.Contains(argv[0], "/") {
		u.scripts = append(u.scripts, path.Join(dir, argv[0]))
	}
	if slices.Contains(packageManagers, name) {
		u.tasks = append(u.tasks, args...)
		if slices.Contains(args, "t") {
			u.tasks = append(u.tasks, "test")
		}
	}
	isInline := func(arg string) bool {
		return strings.HasPrefix(arg, "-") && !strings.HasPrefix(arg, "--") && strings.HasSuffix(arg, "c")
	}
	inline := slices.IndexFunc(args, isInline)
	switch {
	case slices.Contains(shells, name) && inline >= 0 && inline+1 < len(args):
		u.addShell(dir, args[inline+1])
	case slices.Contains(shells, name) || isInterpreter(name):
		u.addScript(dir, args)
	case name == "make" || name == "gmake":
		u.addMake(dir, args)
	case slices.Contains(wrappers, name):
		if i := slices.IndexFunc(args, isProgram); i >= 0 {
			u.add(dir, args[i:])
		}
	}
}

// isInterpreter allows for a version after the name, as in python3.12.
func isInterpreter(name string) bool {
	return slices.Contains(interpreters, name) || slices.Contains(interpreters, strings.TrimRight(name, "0123456789."))
}

// isProgram reports whether a wrapper's argument is the program that it runs.
func isProgram(arg string) bool {
	return arg != "" && arg != "run" && arg[0] != '-' && !unicode.IsDigit(rune(arg[0])) && !strings.Contains(arg, "=")
}

func (u *uses) addScript(dir string, args []string) {
	for i, arg := range args {
		switch {
		// What follows these is a module, inline code or the tests themselves.
		case arg == "-m" || arg == "-c" || arg == "--test" || arg == "test":
			return
		case i > 0 && strings.HasSuffix(args[i-1], "o"):
			// It is the value of a shell's -o, as in -euo pipefail.
		case !strings.HasPrefix(arg, "-") && arg != "run":
			u.scripts = append(u.scripts, path.Join(dir, arg))
			return
		}
	}
}

func (u *uses) addShell(dir, script string) {
	file, err := syntax.NewParser().Parse(strings.NewReader(script), "")
	if err != nil {
		return
	}
	syntax.Walk(file, func(node syntax.Node) bool {
		if call, ok := node.(*syntax.CallExpr); ok {
			var argv []string
			for _, word := range call.Args {
				literal, _ := expand.Literal(nil, word)
				argv = append(argv, literal)
			}
			if len(argv) == 2 && argv[0] == "cd" {
				dir = path.Join(dir, argv[1])
			}
			u.add(dir, argv)
		}
		return true
	})
}

func (u *uses) addMake(dir string, args []string) {
	names := makefileNames
	for i := 1; i < len(args); i++ {
		switch args[i-1] {
		case "-C":
			dir = path.Join(dir, args[i])
		case "-f":
			names = args[i : i+1]
		}
	}
	for _, name := range names {
		u.makefiles = append(u.makefiles, path.Join(dir, name))
	}
}

func (u *uses) isMakefile(p string) bool {
	return slices.Contains(u.makefiles, p) || len(u.makefiles) > 0 && path.Ext(p) == ".mk"
}

// changedScript names a script that a gate runs and that a fix has changed in a
// package.json, other than back to what it was before the whole change.
func (u *uses) changedScript(repo *git.Repo, fix, whole git.Change) (string, error) {
	if path.Base(fix.Path) != "package.json" || len(u.tasks) == 0 {
		return "", nil
	}
	var versions [3]struct {
		Scripts map[string]string `json:"scripts"`
	}
	for i, id := range []git.ID{whole.Old, fix.Old, fix.New} {
		blob, err := repo.Read(string(id))
		if err != nil {
			return "", err
		}
		// A file that is not JSON has no scripts.
		_ = json.Unmarshal(blob.Data, &versions[i])
	}
	original, before, after := versions[0].Scripts, versions[1].Scripts, versions[2].Scripts
	// Scripts run other scripts by name, and npm runs their pre and post scripts.
	names := slices.Clone(u.tasks)
	for i := 0; i < len(names); i++ {
		for _, name := range []string{"pre" + names[i], names[i], "post" + names[i]} {
			if after[name] != before[name] && (after[name] != original[name] || whole.Old == "") {
				return name, nil
			}
			for _, word := range strings.FieldsFunc(before[name], partsWords) {
				if before[word] != "" && !slices.Contains(names, word) {
					names = append(names, word)
				}
			}
		}
	}
	return "", nil
}

func partsWords(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(`&|;"'`, r) }
