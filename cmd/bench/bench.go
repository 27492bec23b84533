package main

import (
	"bytes"
	"cmp"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"time"
)

// bench is what a row works with.
type bench struct {
	options
	// dir is the row's scratch folder, and the HOME of all that it starts.
	dir string
	// env is the whole environment of what it starts.
	env []string
	// state is the PHAX_HOME of the last first run.
	state string
}

type failure struct{ error }

// check ends the row if err is not nil.
func check(err error) {
	if err != nil {
		panic(failure{err})
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func measure(r row, o options) (err error) {
	defer func() {
		switch stop := recover().(type) {
		case nil:
		case failure:
			err = stop.error
		default:
			panic(stop)
		}
	}()
	b := &bench{options: o, dir: must(filepath.EvalSymlinks(must(os.MkdirTemp("", "phax-bench-"))))}
	if o.Keep {
		log.Printf("%s works in %s", r.name, b.dir)
	} else {
		defer func() { check(os.RemoveAll(b.dir)) }()
	}
	path := strings.Join([]string{b.path("bin"), o.Bin, os.Getenv("PATH")}, ":")
	b.env = []string{"HOME=" + b.dir, "GIT_CONFIG_NOSYSTEM=1", "PATH=" + path}
	b.write(".gitconfig", gitConfig)
	// The fake agent counts its calls here, since an agent's CLI can write no other part of the home folder.
	b.write(".claude/calls", "")
	b.agent("")
	r.measure(b)
	return nil
}

// path returns a path in the scratch folder.
func (b *bench) path(name ...string) string { return filepath.Join(b.dir, filepath.Join(name...)) }

// write makes a file in the scratch folder. A script is made executable.
func (b *bench) write(name, content string) {
	mode := os.FileMode(0o644)
	if strings.HasPrefix(content, "#!") {
		mode = 0o755
	}
	check(os.MkdirAll(filepath.Dir(b.path(name)), 0o755))
	check(os.WriteFile(b.path(name), []byte(content), mode))
}

// command describes a program that runs in the scratch folder dir.
func (b *bench) command(dir, program string, args ...string) *exec.Cmd {
	cmd := exec.Command(program, args...)
	cmd.Dir = b.path(dir)
	cmd.Env = append(slices.Clone(b.env), "PHAX_HOME="+cmp.Or(b.state, b.path(".phax")))
	return cmd
}

func (b *bench) phax(dir string, args ...string) *exec.Cmd {
	return b.command(dir, filepath.Join(b.Bin, "phax"), args...)
}

// sh runs a script in the scratch folder dir, and returns its output.
func (b *bench) sh(dir, script string, args ...string) string {
	return output(b.command(dir, "sh", append([]string{"-ec", script, "sh"}, args...)...))
}

// peer returns a path under the peers' node_modules, or "" if it is not installed.
func (b *bench) peer(name string) string {
	path := filepath.Join(b.Peers, "node_modules", name)
	if _, err := os.Stat(path); err != nil {
		return ""
	}
	return path
}

// output runs a command that must succeed, and returns its stdout.
func output(cmd *exec.Cmd) string {
	var stdout bytes.Buffer
	cmd.Stdout = &stdout
	timed(cmd)
	return strings.TrimSpace(stdout.String())
}

// cost is what a process took, with the children that it waited for. Its rss is the largest one's, in bytes.
type cost struct {
	wall, cpu time.Duration
	rss       int64
}

// timed runs a command that must succeed.
func timed(cmd *exec.Cmd) cost {
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	start := time.Now()
	err := cmd.Run()
	wall := time.Since(start)
	if err != nil {
		check(fmt.Errorf("%s: %w\n%s", cmd, err, stderr.Bytes()[max(0, stderr.Len()-2000):]))
	}
	state := cmd.ProcessState
	rss := state.SysUsage().(*syscall.Rusage).Maxrss
	if runtime.GOOS == "linux" {
		rss *= 1024
	}
	return cost{wall, state.UserTime() + state.SystemTime(), rss}
}

// A side prepares one round, which is not timed, and returns the command to time.
type side func() *exec.Cmd

// race times the sides in turn, so that a change of load meets them all, and returns their medians.
func race(rounds int, sides ...side) []cost {
	walls := make([][]time.Duration, len(sides))
	cpus := make([][]time.Duration, len(sides))
	sizes := make([][]int64, len(sides))
	for round := range rounds {
		for turn := range sides {
			i := (turn + round) % len(sides)
			c := timed(sides[i]())
			walls[i] = append(walls[i], c.wall)
			cpus[i] = append(cpus[i], c.cpu)
			sizes[i] = append(sizes[i], c.rss)
		}
	}
	medians := make([]cost, len(sides))
	for i := range sides {
		medians[i] = cost{median(walls[i]), median(cpus[i]), median(sizes[i])}
	}
	return medians
}

func median[T ~int64](values []T) T {
	slices.Sort(values)
	return (values[(len(values)-1)/2] + values[len(values)/2]) / 2
}

const gitConfig = `[user]
name = Bench
email = bench@example.com
[init]
defaultBranch = main
[gc]
auto = 0
`
