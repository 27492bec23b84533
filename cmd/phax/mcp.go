package main

import (
	"phax.dev/phax/cmd/internal/mcpserver"
	"phax.dev/phax/cmd/internal/trace/library"
)

type mcpCmd struct {
	Session string   `placeholder:"FILE" help:"The transcript for calls that name none."`
	Redact  []string `sep:"none" placeholder:"TEXT" help:"Hide this text in transcripts. May be repeated."`
}

func (*mcpCmd) Help() string {
	return `Lets an agent look at this repository's runs and at any transcript. It changes nothing, and masks secrets.

  claude mcp add phax -- phax mcp
  codex mcp add phax -- phax mcp`
}

func (c *mcpCmd) Run(a *app) error {
	lib, closeRepo := a.traceLibrary(c.Redact)
	defer closeRepo()
	if c.Session != "" {
		if _, err := mcpserver.OpenFile(lib, c.Session, library.Options{Live: true}); err != nil {
			return err
		}
	}
	return mcpserver.New(lib, c.Session, version).Run(a.ctx, mcpserver.Stdio{})
}
