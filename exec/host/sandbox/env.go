package sandbox

import (
	"os"
	"os/user"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"phax.dev/phax/eval/dag"
	"phax.dev/phax/exec/host/proc"
)

// chooseEnv sorts the user's variables into those that commands get and the rest.
func (l *layout) chooseEnv() {
	for _, entry := range proc.Environ() {
		name, value, _ := strings.Cut(entry, "=")
		switch {
		case dag.MatchAny(l.policy.Security.PassEnv, name):
			l.env = append(l.env, entry)
		case l.passes(name):
			l.env = append(l.env, name+"="+withoutURLLogins(value))
		case !slices.Contains([]string{"HOME", "TMPDIR", "PWD", "OLDPWD", "SHLVL", "_"}, name):
			l.withheld = append(l.withheld, name)
		}
	}
	slices.Sort(l.withheld)
}

// passes reports whether commands get a variable with no grant.
func (l *layout) passes(name string) bool {
	movesSettings := slices.ContainsFunc(l.tools.Moves, func(m dag.Move) bool {
		return strings.EqualFold(m.Variable, name) && slices.Contains(l.tools.Settings, m.Usual)
	})
	return l.tools.Env.Match(name) && !l.tools.SecretEnv.Match(name) && !isProxyVariable(name) && !movesSettings
}

// isMove reports whether a variable moves a tool's files from their usual place.
func (l *layout) isMove(name string) bool {
	return slices.ContainsFunc(l.tools.Moves, func(m dag.Move) bool { return strings.EqualFold(m.Variable, name) })
}

// commandEnv completes env for commands whose home folder is home. pnpmStore is where they have that store.
func (l *layout) commandEnv(env []string, home, pnpmStore string, machinesNetwork bool) []string {
	env = append(slices.Clip(env), "HOME="+home)
	for _, entry := range proc.Environ() {
		name, _, _ := strings.Cut(entry, "=")
		if isProxyVariable(name) && machinesNetwork {
			env = append(env, entry)
		}
		if slices.Contains(l.tools.OutputEnv, name) {
			env = append(env, name+"="+filepath.Join(home, outputFolder(name)))
		}
	}
	// This follows a store that the user has moved. Other projects do without, since npm warns of the variable.
	if exists(filepath.Join(l.policy.Root, "pnpm-lock.yaml")) {
		env = append(env, "npm_config_store_dir="+pnpmStore, "pnpm_config_store_dir="+pnpmStore)
	}
	// Java takes the home folder from the list of users, and /tmp for granted.
	if l.finds("java") && home != listedHome() {
		if proc.Getenv(env, "GRADLE_USER_HOME") == "" {
			env = append(env, "GRADLE_USER_HOME="+filepath.Join(home, ".gradle"))
		}
		env = append(env, "MAVEN_OPTS="+strings.TrimSpace(proc.Getenv(env, "MAVEN_OPTS")+" -Duser.home="+home))
	}
	return env
}

// pinPnpmStore names the store in pnpm's own settings. Where it cannot link from
// its store, as across mounts, pnpm would otherwise make one in the worktree.
func (l *layout) pinPnpmStore() {
	if !l.finds("pnpm") {
		return
	}
	const usual = "~/.config/pnpm/rc"
	i := slices.IndexFunc(l.settings, func(file settingsFile) bool { return file.usual == usual })
	if i < 0 {
		i = len(l.settings)
		l.settings = append(l.settings, settingsFile{usual: usual})
	}
	l.settings[i].lines = append(l.settings[i].lines, "store-dir="+pnpmStore)
}

// outputFolder is where in the home folder a variable of Toolchains.OutputEnv points.
func outputFolder(variable string) string { return filepath.Join(".cache", strings.ToLower(variable)) }

func (l *layout) finds(program string) bool {
	_, err := proc.LookPath(program, "/", os.Environ())
	return err == nil
}

func listedHome() string {
	if u, err := user.LookupId(strconv.Itoa(os.Getuid())); err == nil {
		return u.HomeDir
	}
	return ""
}

// without returns env less the variables that drop reports.
func without(env []string, drop func(name, value string) bool) []string {
	return slices.DeleteFunc(slices.Clone(env), func(entry string) bool {
		name, value, _ := strings.Cut(entry, "=")
		return drop(name, value)
	})
}

// isMoved reports whether a variable that commands get has moved what is usually at a path.
func (l *layout) isMoved(usual string) bool {
	return slices.ContainsFunc(l.locator.moves, func(m move) bool {
		return within(usual, m.Usual) && l.passes(m.Variable)
	})
}
