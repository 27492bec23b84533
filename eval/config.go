package eval

import (
	"cmp"

	"phax.dev/phax/eval/dag"
	"phax.dev/phax/eval/tree"
)

func (c *compiler) config(n, builtin *tree.Node) dag.Config {
	config := dag.Config{
		Name: n.Get("name").Text(),
		Commands: dag.Commands{
			Setup:   c.commands(n.Get("commands", "setup")),
			Lock:    c.commands(n.Get("commands", "lock")),
			Cleanup: c.commands(n.Get("commands", "cleanup")),
			Timeout: duration(n.Get("commands", "timeout")),
		},
		SetupInputs:        c.paths(n.Get("setupInputs")),
		Manifests:          c.paths(n.Get("manifests")),
		Copy:               c.paths(n.Get("copy")),
		Protect:            c.paths(n.Get("protect")),
		Jobs:               int(n.Get("jobs").Number()),
		GateJobs:           int(n.Get("gateJobs").Number()),
		FileReconciliation: dag.Reconciliation(n.Get("fileReconciliation", "mode").Text()),
		Orient:             c.command(n.Get("orient", "command")),
		Records: dag.Records{
			Transcript: n.Get("records", "transcript").Bool(),
			Remote:     c.recordsRemote(n.Get("records", "destination"), builtin),
			AutoPush:   n.Get("records", "autoPush").Bool(),
		},
		Review: dag.Review{
			AutoCompliance: n.Get("review", "compliance", "enabled").Bool(),
			Compliance:     choice(n.Get("review", "compliance"), dag.Choice{}),
			Code:           choice(n.Get("review", "code"), dag.Choice{}),
		},
	}
	decode(c, n.Get("agent"), &config.Agent)
	decode(c, n.Get("publish"), &config.Publish)
	decode(c, n.Get("executor"), &config.Executor)
	return config
}

// decode fills a type whose JSON keys are the schema's fields.
func decode[T any](c *compiler, n *tree.Node, target *T) {
	if err := tree.Decode(n, target); err != nil {
		c.found.Errorf(n.Pos(), "%v", err)
	}
}

func (c *compiler) recordsRemote(destination, builtin *tree.Node) string {
	remote := destination.Get("remote")
	switch kind := destination.Get("kind"); {
	case kind.Text() == "in-repo":
		return cmp.Or(remote.Text(), builtin.Get("recordsRemote").Text())
	case kind.Valid() && remote == nil:
		c.found.Errorf(kind.Pos(), `records that go to another repository need its address in "remote"`)
	}
	return remote.Text()
}
