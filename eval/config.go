package eval

import (
	"cmp"

	"phax.dev/phax/eval/dag"
	"phax.dev/phax/eval/tree"
)

func (c *compiler) config(n, builtin *tree.Node) dag.Config {
	var config dag.Config
	decode(c, n, &config)
	config.Records.Remote = c.recordsRemote(n.Get("records", "destination"), builtin)
	return config
}

func (c *compiler) recordsRemote(destination, builtin *tree.Node) string {
	remote := destination.Get("remote")
	kind := destination.Get("kind")
	switch {
	case kind.Text() == "in-repo":
		return cmp.Or(remote.Text(), builtin.Get("recordsRemote").Text())
	case kind.Valid() && remote == nil:
		c.found.Errorf(kind.Pos(), `records that go to another repository need its address in "remote"`)
	}
	return remote.Text()
}
