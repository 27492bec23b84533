package work

import (
	"path/filepath"

	"phax.dev/phax/eval/dag"
	"phax.dev/phax/exec/agent"
	"phax.dev/phax/exec/host/sandbox"
	"phax.dev/phax/exec/run/store"
)

// SecurityName is the file in a node's folder that holds its Security.
const SecurityName = "security.json"

// Security is what was really enforced on a node.
type Security struct {
	Version  int                 `json:"version"`
	Profile  string              `json:"profile"`
	Mode     dag.Mode            `json:"mode"`
	Commands sandbox.Enforcement `json:"commands"`
	// Agent is absent if no agent was called.
	Agent *agent.Enforcement `json:"agent,omitempty"`
}

// NoteSecurity writes what the open sandbox enforces, and what holds the agent if one is called.
func (s *Site) NoteSecurity(onAgent *agent.Enforcement) error {
	s.securityNoted = true
	security := s.Job.Config.Security
	return store.WriteJSON(filepath.Join(s.Dir, SecurityName), Security{
		Version:  store.Version,
		Profile:  security.Profile,
		Mode:     security.Mode,
		Commands: s.sandbox.Enforced(),
		Agent:    onAgent,
	})
}
