package git

import (
	"crypto/rand"
	"path"
	"slices"
	"strings"

	"phax.dev/phax/eval/dag"
)

// filters returns settings that run the user's filters in the user's checkout. git would run them
// unconfined in the worktree, where a script that one names may be an agent's. Their own git
// directory is also where filters such as git-crypt keep their keys.
func (r *Repo) filters() (settings []string) {
	// A config that cannot be read fails the git command itself.
	config, _ := r.config()
	enter := "cd " + dag.Quote(r.Root) + ` && export GIT_WORK_TREE="$PWD" GIT_DIR=` + dag.Quote(r.gitDir) + " || exit; "
	// git would take a percent sign in a path for a placeholder.
	enter = strings.ReplaceAll(enter, "%", "%%")
	for _, s := range config {
		isProgram := slices.Contains([]string{".clean", ".smudge", ".process"}, path.Ext(s.Key))
		isLFS := strings.HasPrefix(s.Value, "git-lfs ")
		if strings.HasPrefix(s.Key, "filter.") && isProgram && s.Value != "" && !isLFS {
			settings = append(settings, "-c", s.Key+"="+enter+s.Value)
		}
	}
	return settings
}

// HasMergeDrivers reports whether a merge may run a program.
func (r *Repo) HasMergeDrivers() bool { return len(r.mergeDrivers()) > 0 }

func (r *Repo) mergeDrivers() Config {
	config, _ := r.config()
	return slices.DeleteFunc(slices.Clone(config), func(s Setting) bool {
		return !strings.HasPrefix(s.Key, "merge.") || path.Ext(s.Key) != ".driver"
	})
}

// confined returns a merge driver's command handed to shell, a program that takes one command line
// and confines it. A driver works on files in the worktree, so it cannot be moved as a filter can.
func confined(driver, shell string) string {
	if shell == "" {
		return driver
	}
	// Whatever quotes the driver and the paths that git puts in it have, a here-document keeps them.
	end := rand.Text()
	return quoteForDriver(shell) + " 'exec sh' <<'" + end + "'\n" + driver + "\n" + end
}

// quoteForDriver quotes a word for a driver's command, in which git takes a percent sign for a placeholder.
func quoteForDriver(word string) string { return strings.ReplaceAll(dag.Quote(word), "%", "%%") }
