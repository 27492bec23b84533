// Package sandbox gives each worktree one confined environment, which the agent's commands, setup,
// gates and command phases share. It works out one view from the policy, and renders that as a box
// where the machine has namespaces, and else as a fence.
package sandbox

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"path/filepath"

	"phax.dev/phax/eval/dag"
	"phax.dev/phax/exec/repo/git"
)

// Policy is a security profile applied to one worktree. Its paths are absolute.
type Policy struct {
	Security dag.Security
	// Root is the user's checkout, and Repo its repository, if it has one.
	Root string
	Repo *git.Repo `json:"-"`
	// State is PHAX_HOME.
	State string

	// Worktree is the folder to work in. It may be the checkout itself, which is never writable.
	Worktree string
	ReadOnly bool
	// Private holds all that the sandbox keeps from one use to the next. Without it, nothing is kept.
	Private string
	// Setup are the commands that prepare the worktree.
	Setup []dag.Command
	// Programs must be found in the sandbox, wherever they are installed.
	Programs []string
}

// Strength is how a sandbox confines.
type Strength string

// The strengths. Unsafe mode has none.
const (
	// Box is a view of the files, a network and a process table of its own.
	Box Strength = "box"
	// Fence only denies, with Landlock or Seatbelt.
	Fence Strength = "fence"
)

// Vault is the folder for files that set up a sandbox or hold a login. No command can read or write it.
func (p Policy) Vault() string { return filepath.Join(p.State, "vault") }

func (p Policy) confines() bool { return p.Security.Mode != dag.Unsafe }

func (p Policy) writesWorktree() bool { return !p.ReadOnly && p.Worktree != p.Root }

// shared returns the part of the policy that is the same for all worktrees.
func (p Policy) shared() Policy {
	return Policy{
		Security: p.Security,
		Root:     p.Root,
		Repo:     p.Repo,
		State:    p.State,
		Setup:    p.Setup,
		Programs: p.Programs,
	}
}

// digest tells policies apart.
func (p Policy) digest() string {
	// The list shapes what an agent is told, and not the sandbox.
	p.Security.AgentCommands = nil
	text, _ := json.Marshal(p)
	return digestOf(string(text), fmt.Sprint(p.Repo != nil, p.Security.Logins))
}

func digestOf(parts ...string) string {
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%q", parts)))[:16]
}
