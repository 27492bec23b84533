package transcript

import (
	"bytes"
	"cmp"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// Session is a session file of an agent CLI on this machine.
type Session struct {
	Path     string    `json:"path"`
	Format   string    `json:"format"`
	Modified time.Time `json:"modified"`
	Size     int64     `json:"size"`
	// Prompt is the start of what the user first said.
	Prompt string `json:"prompt"`
}

// Recent lists the latest sessions of the agent CLIs, newest first.
func Recent(limit int, mask func(string) string) []Session {
	home, _ := os.UserHomeDir()
	root := func(variable, folder string) string { return cmp.Or(os.Getenv(variable), filepath.Join(home, folder)) }
	all := []Session{}
	for _, place := range []struct {
		format        *Format
		root, pattern string
	}{
		{Claude, root("CLAUDE_CONFIG_DIR", ".claude"), "projects/*/*.jsonl"},
		{Codex, root("CODEX_HOME", ".codex"), "sessions/*/*/*/rollout-*.jsonl"},
		{Gemini, filepath.Join(root("GEMINI_CLI_HOME", ""), ".gemini"), "tmp/*/chats/session-*.json*"},
		{Vibe, root("VIBE_HOME", ".vibe"), "logs/session/*/messages.jsonl"},
		{Vibe, root("VIBE_HOME", ".vibe"), "logs/session/session_*.json"},
	} {
		for _, path := range glob(place.root, place.pattern) {
			info, err := os.Stat(path)
			if err != nil || !info.Mode().IsRegular() || info.Size() == 0 || strings.HasPrefix(info.Name(), "agent-") {
				continue
			}
			all = append(all, Session{
				Path:     path,
				Format:   place.format.Name,
				Modified: info.ModTime(),
				Size:     info.Size(),
			})
		}
	}
	slices.SortStableFunc(all, func(a, b Session) int { return b.Modified.Compare(a.Modified) })
	all = all[:min(limit, len(all))]
	for i := range all {
		all[i].Prompt = firstPrompt(all[i].Path, mask)
	}
	return all
}

// glob takes root as it is, even if its name has brackets.
func glob(root, pattern string) []string {
	paths, _ := fs.Glob(os.DirFS(root), pattern)
	for i, path := range paths {
		paths[i] = filepath.Join(root, path)
	}
	return paths
}

func readStart(path string, limit int64) (data []byte) {
	_ = FileSource(path).read(func(content *io.SectionReader, _ fs.FileInfo) (err error) {
		data, err = io.ReadAll(io.LimitReader(content, limit))
		return err
	})
	return data
}

func firstPrompt(path string, mask func(string) string) string {
	start := Source{Data: readStart(path, 1<<20)}
	t, err := Open(func() ([]Source, error) { return []Source{start}, nil }, Options{Mask: mask})
	if err != nil {
		return ""
	}
	for i, head := range t.Heads() {
		if head.Kind != User {
			continue
		}
		// Slash commands and their output are logged as the user's, in tags.
		if step, _ := t.Step(i); !strings.HasPrefix(step.Text, "<") {
			return step.Summary()
		}
	}
	return ""
}

// WithSubAgents lists the file at path, and the files that Claude Code keeps for that session's sub-agents.
func WithSubAgents(path string) func() ([]Source, error) {
	dir := filepath.Dir(path)
	id := strings.TrimSuffix(filepath.Base(path), ".jsonl")
	var beside []string
	if !strings.HasPrefix(id, "agent-") {
		beside = slices.DeleteFunc(glob(dir, "agent-*.jsonl"), func(other string) bool {
			return !bytes.Contains(readStart(other, 4096), []byte(`"sessionId":"`+id+`"`))
		})
	}
	return func() ([]Source, error) {
		sources := []Source{FileSource(path)}
		for _, other := range slices.Concat(beside, glob(filepath.Join(dir, id), "subagents/agent-*.jsonl")) {
			sources = append(sources, FileSource(other))
		}
		return sources, nil
	}
}
