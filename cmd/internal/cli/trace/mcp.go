package trace

import (
	"phax.dev/phax/cmd/internal/cli"
	"phax.dev/phax/cmd/internal/mcpserver"
	"phax.dev/phax/cmd/internal/trace/library"
)

type MCPCmd struct {
	Session string   `placeholder:"FILE" help:"The transcript for calls that name none."`
	Redact  []string `sep:"none" placeholder:"TEXT" help:"Hide this text in transcripts. May be repeated."`
}

func (*MCPCmd) Help() string {
	return `Lets an agent look at this repository's runs and at any transcript. It changes nothing, and masks secrets.

  claude mcp add phax -- phax mcp
  codex mcp add phax -- phax mcp`
}

func (c *MCPCmd) Run(env *cli.Env) error {
	lib, closeRepo := openLibrary(env, c.Redact)
	defer closeRepo()
	if c.Session != "" {
		if _, err := mcpserver.OpenFile(lib, c.Session, library.Options{Live: true}); err != nil {
			return err
		}
	}
	return mcpserver.New(lib, c.Session, env.Version).Run(env.Ctx, mcpserver.Stdio{})
}
