package proc

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// inherited holds the variables that describe whatever started phax, not the user.
var inherited = []string{
	// A git hook's, which would point every git call at the user's checkout.
	"GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_COMMON_DIR", "GIT_CONFIG", "GIT_DIR", "GIT_GRAFT_FILE",
	"GIT_IMPLICIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_INTERNAL_SUPER_PREFIX", "GIT_NO_REPLACE_OBJECTS",
	"GIT_OBJECT_DIRECTORY", "GIT_PREFIX", "GIT_QUARANTINE_PATH", "GIT_REPLACE_REF_BASE", "GIT_SHALLOW_FILE",
	"GIT_WORK_TREE",
	// An outer agent CLI's, which make an inner one act as part of that session.
	"AI_AGENT", "CLAUDECODE", "CLAUDE_AGENT_SDK_VERSION", "CLAUDE_CODE_CHILD_SESSION", "CLAUDE_CODE_ENTRYPOINT",
	"CLAUDE_CODE_EXECPATH", "CLAUDE_CODE_SESSION_ID", "CLAUDE_CODE_SSE_PORT", "CLAUDE_EFFORT", "CLAUDE_ENV_FILE",
	"CLAUDE_PID", "CLAUDE_PROJECT_DIR",
	"CODEX_CI", "CODEX_INTERNAL_ORIGINATOR_OVERRIDE", "CODEX_SANDBOX", "CODEX_SANDBOX_NETWORK_DISABLED",
	"CODEX_SESSION_ID", "CODEX_THREAD_ID",
	"GEMINI_CLI", "GEMINI_CLI_IDE_SERVER_PORT", "GEMINI_CLI_IDE_WORKSPACE_PATH", "GEMINI_CLI_NO_RELAUNCH",
}

// Environ returns phax's environment without the variables that tie it to the git
// command or the agent CLI that started it. Logins stay.
func Environ() []string {
	return slices.DeleteFunc(os.Environ(), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return slices.Contains(inherited, name)
	})
}

// Getenv returns the last value of name in env.
func Getenv(env []string, name string) string {
	for _, entry := range slices.Backward(env) {
		if key, value, _ := strings.Cut(entry, "="); key == name {
			return value
		}
	}
	return ""
}

// LookPath returns the absolute path of the program that name means to a process with
// this folder and environment. If there is none, the error is exec.ErrNotFound.
func LookPath(name, dir string, env []string) (string, error) {
	if strings.Contains(name, "/") {
		path, err := executable(dir, name)
		if errors.Is(err, fs.ErrNotExist) {
			return "", fmt.Errorf("%s: %w", name, missing("no such file"))
		}
		if err != nil {
			return "", fmt.Errorf("%s is not an executable file", name)
		}
		return path, nil
	}
	for _, folder := range filepath.SplitList(Getenv(env, "PATH")) {
		if path, err := executable(dir, filepath.Join(folder, name)); err == nil {
			return path, nil
		}
	}
	return "", fmt.Errorf("%s: %w", name, missing("not found on PATH"))
}

type missing string

func (m missing) Error() string { return string(m) }

func (missing) Is(target error) bool { return target == exec.ErrNotFound }

func executable(dir, path string) (string, error) {
	if filepath.IsAbs(path) {
		return exec.LookPath(path)
	}
	absolute, err := filepath.Abs(filepath.Join(dir, path))
	if err != nil {
		return "", err
	}
	return exec.LookPath(absolute)
}
