package scaffold

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/google/renameio/v2"

	"phax.dev/phax/exec/fault"
	"phax.dev/phax/exec/repo/git"
)

// Survey is what a repository holds that its first files depend on.
type Survey struct {
	Toolchains []Toolchain
	// Hook is a command that runs its pre-commit hook, or "".
	Hook string

	repo *git.Repo
}

// SurveyOf refuses a repository that has a configuration. With replace, one in CUE is no obstacle.
func SurveyOf(repo *git.Repo, replace bool) (Survey, error) {
	if _, err := os.Lstat(filepath.Join(repo.Root, "phax.json")); err == nil {
		const exists = "phax.json exists, and phax reads it as it is; to start afresh, remove it first"
		return Survey{}, fault.New(fault.Invalid, exists).Then("phax doctor --gates")
	}
	if _, err := os.Lstat(filepath.Join(repo.Root, "phax.cue")); err == nil && !replace {
		return Survey{}, fault.New(fault.Invalid, "phax.cue exists already").
			Then("phax doctor --gates, or replace it with phax init --force")
	}
	root := os.DirFS(repo.Root)
	return Survey{Toolchains: detect(root), Hook: hookCommand(root, hasPreCommitHook(repo)), repo: repo}, nil
}

func hasPreCommitHook(repo *git.Repo) bool {
	config, _ := repo.Config()
	dir := config.Get("core.hookspath")
	if dir == "" {
		dir = filepath.Join(repo.Common, "hooks")
	} else if !filepath.IsAbs(dir) {
		dir = filepath.Join(repo.Root, dir)
	}
	info, err := os.Stat(filepath.Join(dir, "pre-commit"))
	return err == nil && info.Mode()&0o111 != 0
}

// Write writes phax.cue, an example plan unless there is one, and the missing lines of .gitignore.
// It returns the paths of the files that it has written.
func (s Survey) Write(ctx context.Context, hookAsGate bool) ([]string, error) {
	config := filepath.Join(s.repo.Root, "phax.cue")
	if err := renameio.WriteFile(config, []byte(configText(s.Toolchains, s.Hook, hookAsGate)), 0o644); err != nil {
		return nil, err
	}
	written := []string{config}

	example := filepath.Join(s.repo.Root, "plans", "example.cue")
	if _, err := os.Lstat(example); errors.Is(err, fs.ErrNotExist) {
		if err := os.MkdirAll(filepath.Dir(example), 0o755); err != nil {
			return nil, err
		}
		if err := renameio.WriteFile(example, []byte(examplePlan), 0o644); err != nil {
			return nil, err
		}
		written = append(written, example)
	}

	if lines := s.unignored(ctx); len(lines) > 0 {
		gitignore := filepath.Join(s.repo.Root, ".gitignore")
		if err := appendLines(gitignore, lines); err != nil {
			return nil, err
		}
		written = append(written, gitignore)
	}
	return written, nil
}

// unignored returns the lines for .gitignore that nothing covers yet.
func (s Survey) unignored(ctx context.Context) []string {
	lines := []string{"phax.local.cue", "phax.local.json"}
	for _, t := range s.Toolchains {
		lines = append(lines, t.Ignore...)
	}
	return slices.DeleteFunc(lines, func(line string) bool {
		_, err := s.repo.Run(ctx, "check-ignore", "--quiet", "--no-index", line)
		return err == nil
	})
}

// appendLines gives the lines the ends that the file has.
func appendLines(path string, lines []string) error {
	old, _ := os.ReadFile(path)
	text := strings.Join(lines, "\n") + "\n"
	if len(old) > 0 && old[len(old)-1] != '\n' {
		text = "\n" + text
	}
	if strings.Contains(string(old), "\r\n") {
		text = strings.ReplaceAll(text, "\n", "\r\n")
	}
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o644)
	if err != nil {
		return err
	}
	_, err = f.WriteString(text)
	return errors.Join(err, f.Close())
}
