package runner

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

// writeSecurity notes what is enforced, before the first command and before each agent call.
func (t *task) writeSecurity(onAgent *agent.Enforcement) error {
	if onAgent == nil && (t.securityNoted || t.work != nil && len(t.work.Calls) > 0) {
		return nil
	}
	t.securityNoted = true
	s := t.job.Config.Security
	report := Security{Version: store.Version, Profile: s.Profile, Mode: s.Mode, Commands: t.sandbox.Enforced(), Agent: onAgent}
	return store.WriteJSON(filepath.Join(t.dir, SecurityName), report)
}
