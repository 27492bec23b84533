package histories

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

// project is a repository and a home folder of its own.
type project struct {
	dir, programs string
	// minute is the time of all commits, phax's too. git orders commits by time, so a real clock would
	// make a history depend on the speed of the machine.
	minute int
}

// The scripted agent needs the common ancestor's lines to resolve a conflict.
const gitConfig = `[user]
name = A Person
email = person@example.com
[merge]
conflictStyle = diff3
[gc]
auto = 0
[maintenance]
auto = false
`

func (p *project) repo() string { return filepath.Join(p.dir, "repo") }
func (p *project) home() string { return filepath.Join(p.dir, "home") }

func (p *project) create() {
	write(p.home(), ".gitconfig", gitConfig)
	write(p.repo(), "gate.sh", gateScript)
	write(p.repo(), sharedFile, "the first line\n")
	// With no file that stays, git would take the move of one file for a move of the folder.
	write(p.repo(), "new/README", "Phases add files here.\n")
	for number := range mostTasks {
		for _, t := range []task{{number, editing}, {number, rewriting}} {
			write(p.repo(), t.path(), t.original())
		}
	}
	p.git("init", "-q", "-b", "main", "--template=")
	write(p.repo(), ".git/info/exclude", "/"+planFile+"\n/"+configFile+"\n")
	p.commit("Start")
}

// outcome is how a program ended. Its exit is -1 if it was killed.
type outcome struct {
	exit   int
	output string
}

// hangsAfter is far beyond what the slowest machine needs.
const hangsAfter = 3 * time.Minute

func (p *project) execute(dir string, argv ...string) outcome {
	ctx, cancel := context.WithTimeout(context.Background(), hangsAfter)
	defer cancel()
	cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
	date := fmt.Sprintf("@%d +0000", 1_700_000_000+60*p.minute)
	cmd.Dir = dir
	cmd.Env = []string{
		"PATH=" + p.programs + ":" + os.Getenv("PATH"), "HOME=" + p.home(), "LC_ALL=C",
		"GIT_CONFIG_NOSYSTEM=1", "GIT_AUTHOR_DATE=" + date, "GIT_COMMITTER_DATE=" + date,
	}
	cmd.WaitDelay = hangsAfter
	out, err := cmd.CombinedOutput()
	if ctx.Err() != nil {
		fail("a command hangs", "%q\n%s", argv, out)
	}
	if _, exited := errors.AsType[*exec.ExitError](err); !exited {
		must(err)
	}
	return outcome{cmd.ProcessState.ExitCode(), string(out)}
}

// shell runs a command line in the checkout.
func (p *project) shell(line string) outcome { return p.execute(p.repo(), "sh", "-c", line) }

func (p *project) tryGit(args ...string) outcome {
	return p.execute(p.repo(), append([]string{"git"}, args...)...)
}

func (p *project) git(args ...string) string { return succeeded(p.tryGit(args...)) }

func succeeded(o outcome) string {
	if o.exit != 0 {
		must(fmt.Errorf("exit %d: %s", o.exit, o.output))
	}
	return strings.TrimSpace(o.output)
}

func (p *project) head() string { return p.git("rev-parse", "HEAD") }

func (p *project) descendsFrom(commit string) bool {
	return p.tryGit("merge-base", "--is-ancestor", commit, "HEAD").exit == 0
}

func (p *project) commit(subject string) {
	p.git("add", "-A")
	p.git("commit", "-q", "--allow-empty", "-m", subject)
}

func (p *project) has(path string) bool {
	_, err := os.Lstat(filepath.Join(p.repo(), path))
	return err == nil
}

func write(dir, path, content string) {
	path = filepath.Join(dir, path)
	must(os.MkdirAll(filepath.Dir(path), 0o755))
	must(os.WriteFile(path, []byte(content), 0o644))
}

func read(dir, path string) string {
	content, err := os.ReadFile(filepath.Join(dir, path))
	must(err)
	return string(content)
}
