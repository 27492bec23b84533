package sandbox

import (
	"cmp"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"phax.dev/phax/exec/proc"
)

// moves lists the variables with which users move a folder from its usual place.
// Of several that apply, the last is the one that the tool obeys.
var moves = []struct{ usual, variable string }{
	{"~/.cache", "XDG_CACHE_HOME"},
	{"~/.config", "XDG_CONFIG_HOME"},
	{"~/.local/share", "XDG_DATA_HOME"},
	{"~/go", "GOPATH"},
	{"~/go/pkg/mod", "GOMODCACHE"},
	{"~/.cache/go-build", "GOCACHE"},
	{"~/.cache/golangci-lint", "GOLANGCI_LINT_CACHE"},
	{"~/.npm", "NPM_CONFIG_CACHE"},
	{"~/.npm", "npm_config_cache"},
	{"~/.cache/yarn", "YARN_CACHE_FOLDER"},
	{"~/.local/share/pnpm", "PNPM_HOME"},
	{"~/.cargo", "CARGO_HOME"},
	{"~/.rustup", "RUSTUP_HOME"},
	{"~/.cache/pip", "PIP_CACHE_DIR"},
	{"~/.cache/uv", "UV_CACHE_DIR"},
	{"~/.gradle", "GRADLE_USER_HOME"},
	{"~/.claude", "CLAUDE_CONFIG_DIR"},
	{"~/.codex", "CODEX_HOME"},
	{"~/.vibe", "VIBE_HOME"},
	{"~/.config/gh", "GH_CONFIG_DIR"},
	{"~/.gnupg", "GNUPGHOME"},
	{"~/.docker", "DOCKER_CONFIG"},
	{"~/.kube", "KUBECONFIG"},
	{"~/.aws", "AWS_SHARED_CREDENTIALS_FILE"},
	{"~/.config/gcloud", "GOOGLE_APPLICATION_CREDENTIALS"},
}

// users names, by a word in a cache's path, the program that has a use for it.
var users = []struct{ word, program string }{
	{"go/pkg", "go"}, {"go-build", "go"}, {"golangci-lint", "go"}, {"staticcheck", "go"},
	{"pnpm", "pnpm"}, {"yarn", "yarn"}, {"npm", "node"}, {"node-gyp", "node"}, {"bun", "bun"}, {"deno", "deno"},
	{"cargo", "cargo"}, {"pip", "python3"}, {"uv", "uv"}, {"poetry", "poetry"},
	{".m2", "java"}, {"gradle", "java"}, {"nuget", "dotnet"},
	{"sccache", "sccache"}, {"ccache", "ccache"}, {"zig", "zig"},
}

// inUse reports whether a missing cache is worth making, so that the home folder is not
// littered for tools that the user does not have.
func inUse(cache string) bool {
	if strings.HasPrefix(cache, "~/Library/") && runtime.GOOS != "darwin" {
		return false
	}
	if strings.HasPrefix(filepath.Base(cache), ".") {
		return false // a lock file, not a folder
	}
	for _, user := range users {
		if strings.Contains(strings.ToLower(cache), user.word) {
			_, err := proc.LookPath(user.program, "/", os.Environ())
			return err == nil
		}
	}
	return true
}

// locator turns the paths of a profile into paths on this machine.
type locator struct {
	home, root string
	goEnv      []string
}

// readGoEnv returns what "go env -w" has set.
func readGoEnv() []string {
	config, _ := os.UserConfigDir()
	text, _ := os.ReadFile(cmp.Or(os.Getenv("GOENV"), filepath.Join(config, "go", "env")))
	return strings.Split(string(text), "\n")
}

func (l locator) expand(paths []string) []string {
	paths = slices.Clone(paths)
	for i, path := range paths {
		switch {
		case within(path, "~") && l.home != "":
			paths[i] = l.home + path[1:]
		case !within(path, "~") && !filepath.IsAbs(path):
			paths[i] = filepath.Join(l.root, path)
		}
	}
	return paths
}

// follow expands each path, and adds after it the places to which it was moved.
func (l locator) follow(paths []string) []string {
	var places []string
	for _, path := range paths {
		places = append(places, path)
		for _, move := range moves {
			if !within(path, move.usual) {
				continue
			}
			list := filepath.SplitList(cmp.Or(os.Getenv(move.variable), proc.Getenv(l.goEnv, move.variable)))
			if len(list) > 0 && filepath.IsAbs(list[0]) {
				places = append(places, list[0]+strings.TrimPrefix(path, move.usual))
			}
		}
	}
	return l.expand(places)
}
