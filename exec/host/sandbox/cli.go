package sandbox

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"

	"phax.dev/phax/exec/fault"
	"phax.dev/phax/exec/host/proc"
	"phax.dev/phax/exec/host/sandbox/door"
)

// Needs is what an agent's CLI needs besides what commands get.
type Needs struct {
	// Write and Read are paths of the user's. Of two that nest, the deeper counts.
	Write, Read []string
	// Copy are files in the home folder of which the CLI gets a copy.
	Copy []string
	// Domains are the hosts of its service, with or without a port.
	Domains []string
	// Inherited is the environment from which the CLI's is made, and Env what is added to that.
	Inherited, Env []string
	// TmpEnv are variables that must name the temporary folder, which the CLI shares with its commands.
	TmpEnv []string

	// HandsOver says that the CLI passes its commands to Shell. Any other CLI shares its sandbox
	// with them, and gets of Inherited only what they do and what Keeps reports.
	HandsOver bool
	Keeps     func(variable string) bool
	// Errands are the CLI's own commands, by the line that it passes to Shell for each.
	Errands map[string]Errand
}

// Errand is a command that the user's settings give a CLI.
type Errand struct {
	Argv, Env []string
	// Unconfined runs it in the user's checkout, as their own CLI would. Else it runs beside the CLI.
	Unconfined bool
}

// Files returns the folder for an agent's CLI to read its files from. Commands cannot read it.
func (s *Sandbox) Files() string { return filepath.Join(private(s.policy.Private).cli(), "files") }

func (s *Sandbox) doorDir() string { return filepath.Join(private(s.policy.Private).cli(), "door") }

// Shell returns the program that takes one command line and runs it as a command of the sandbox, or "" in unsafe mode.
func (s *Sandbox) Shell() string {
	if !s.policy.confines() {
		return ""
	}
	return filepath.Join(door.Bin(s.doorDir()), door.Shell)
}

// Session is an agent's CLI that is ready to start, with the door for its commands.
type Session struct {
	sandbox       *Sandbox
	needs         Needs
	cli, commands visit
	// own are the variables that tell programs which work they are part of.
	own []string
	// launch is how the first process started, once started is closed.
	launch     proc.Launch
	started    chan struct{}
	handedOver atomic.Bool
}

// Admit prepares for an agent's CLI. own are variables for it and its commands. The caller must call Run.
func (s *Sandbox) Admit(needs Needs, own []string) (*Session, error) {
	session := &Session{sandbox: s, needs: needs, own: own, started: make(chan struct{})}
	var cli *cliLayout
	var err error
	if s.policy.confines() {
		cli, err = s.layOutCLI(needs)
		if err != nil {
			return nil, err
		}
	}
	session.commands, err = s.walls.enter(forAgent)
	if err != nil {
		return nil, err
	}
	if s.policy.confines() && needs.HandsOver {
		err = s.unlockDoor(session.handle)
	}
	if err == nil {
		session.cli, err = s.walls.enterCLI(needs, cli, session.commands)
	}
	if err != nil {
		s.lockDoor()
		return nil, errors.Join(err, session.commands.end())
	}
	return session, nil
}

// AdmitOutsider prepares for a program of phax's own that runs unconfined, and hands commands to Shell.
// The caller must call the function that is returned.
func (s *Sandbox) AdmitOutsider() (leave func() error, err error) {
	session := &Session{sandbox: s, started: make(chan struct{})}
	session.launch.Mark = proc.NewMark(s.policy.Worktree)
	close(session.started)
	session.commands, err = s.walls.enter(forProject)
	if err != nil {
		return nil, err
	}
	if err := s.unlockDoor(session.handle); err != nil {
		return nil, errors.Join(err, session.commands.end())
	}
	return func() error {
		s.lockDoor()
		return errors.Join(proc.Sweep(s.policy.Worktree), session.commands.end())
	}, nil
}

// Run runs the CLI in the worktree, and ends its commands with it. The spec's Dir and Env are set here.
func (s *Session) Run(ctx context.Context, spec proc.Spec) (proc.Exit, error) {
	defer s.sandbox.lockDoor()
	spec.Dir = s.sandbox.Dir()
	spec.Owner = s.sandbox.policy.Worktree
	spec.Env = slices.Concat(s.cli.env, s.needs.Env, s.own)
	for _, name := range s.needs.TmpEnv {
		spec.Env = append(spec.Env, name+"="+s.commands.tmp)
	}
	v := s.cli
	v.start = func(l proc.Launch, stdio proc.Stdio) (proc.Process, error) {
		s.launch = l
		close(s.started)
		return s.cli.start(l, stdio)
	}
	return v.run(ctx, spec)
}

// HandedOver reports whether the CLI has passed any command to Shell.
func (s *Session) HandedOver() bool { return s.handedOver.Load() }

func (s *Sandbox) unlockDoor(handle door.Handler) (err error) {
	if s.door == nil || !s.door.Intact() {
		s.closeDoor()
		s.door, err = door.Open(s.doorDir())
		if err != nil {
			return err
		}
	}
	if err := s.door.Unlock(handle); err != nil {
		return err
	}
	if _, err := proc.LookPath(s.Shell(), "/", nil); err != nil {
		s.door.Lock()
		const noexec = "no program can run in %s, so every command of an agent would fail"
		return fault.New(fault.Preflight, noexec, s.policy.State).
			Then("set state.root to a folder that is not mounted noexec")
	}
	return nil
}

func (s *Sandbox) lockDoor() {
	if s.door != nil {
		s.door.Lock()
	}
}

func (s *Sandbox) closeDoor() {
	if s.door != nil {
		s.door.Close()
		s.door = nil
	}
}

// handle starts what the CLI asks for, as part of its tree of processes.
func (s *Session) handle(request door.Request, stdio proc.Stdio) (proc.Process, error) {
	<-s.started
	policy := s.sandbox.policy
	launch := proc.Launch{Dir: moved(request.Dir, policy.Worktree, s.sandbox.Dir()), Mark: s.launch.Mark}
	// An editor or a pager would wait for ever, since no person is there to close it.
	launch.Env = slices.Concat(s.commands.env, s.own, []string{"GIT_EDITOR=true", "GIT_PAGER=cat"})
	if request.Script == door.Git {
		launch.Argv = append([]string{"git"}, request.Args...)
		return s.commands.start(launch, stdio)
	}
	if len(request.Args) != 1 {
		return proc.Process{}, fmt.Errorf("%s takes one command line", door.Shell)
	}
	errand, isErrand := s.needs.Errands[request.Args[0]]
	switch {
	case !isErrand:
		s.handedOver.Store(true)
		launch.Argv = []string{bashOrSh(), "-c", request.Args[0]}
		return s.commands.start(launch, stdio)
	case errand.Unconfined:
		launch.Argv = errand.Argv
		launch.Dir = policy.Root
		launch.Env = slices.Concat(s.needs.Inherited, errand.Env)
		return proc.Start(launch, stdio)
	}
	launch.Argv = errand.Argv
	launch.Dir = s.sandbox.Dir()
	launch.Env = slices.Concat(s.cli.env, errand.Env)
	return s.cli.start(launch, stdio)
}

// bashOrSh prefers the shell that models write for.
func bashOrSh() string {
	for _, dir := range append(strings.Split(os.Getenv("PATH"), ":"), "/bin") {
		if bash := filepath.Join(dir, "bash"); filepath.IsAbs(bash) && exists(bash) {
			return bash
		}
	}
	return "/bin/sh"
}
