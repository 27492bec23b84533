package main

type traceCommands struct {
	TraceCmd traceCmd `cmd:"" name:"trace" help:"Step through what an agent did, in a run or in any transcript."`
	MCP      mcpCmd   `cmd:"" name:"mcp" help:"Serve runs and transcripts to an MCP client, read-only, on stdio."`
}
