package sandbox

import (
	"errors"
	"io"
	"os"

	"phax.dev/phax/eval/dag"
)

// Share puts a file where the agent's commands can read it, and returns its path as a shell of theirs takes it.
// It reports false if nothing is confined, so that they can read the file where it is.
func (s *Sandbox) Share(name string, content io.Reader) (path string, shared bool, err error) {
	if !s.policy.confines() {
		return "", false, nil
	}
	// Commands write that folder too, so no link of theirs may be followed.
	home, err := os.OpenRoot(private(s.policy.Private).home())
	if err != nil {
		return "", false, err
	}
	defer func() { _ = home.Close() }()
	if err := home.RemoveAll(name); err != nil {
		return "", false, err
	}
	file, err := home.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return "", false, err
	}
	_, err = io.Copy(file, content)
	return "~/" + name, true, errors.Join(err, file.Close())
}

// HasOwnPorts reports whether no port that commands bind or reach on their loopback is another worktree's too.
func (s *Sandbox) HasOwnPorts() bool {
	network := s.policy.Security.Network
	inBox := s.policy.confines() && s.walls.strength() == Box
	return inBox && network.Profile != dag.Open && len(network.AllowLocal) == 0
}
