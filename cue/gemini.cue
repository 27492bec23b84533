// Gemini CLI has no adapter in phax: this declaration is all of it, and the pattern for any other CLI.
catalog: providers: "gemini-cli": {
	enabled:    false
	executable: "gemini"
	install:    "npm install -g @google/gemini-cli"
	domains: ["generativelanguage.googleapis.com", "cloudcode-pa.googleapis.com", "oauth2.googleapis.com", "www.googleapis.com"]
	baseURLEnv: ["GOOGLE_GEMINI_BASE_URL", "GOOGLE_VERTEX_BASE_URL"]
	keyEnv: ["GEMINI_API_KEY", "GOOGLE_API_KEY"]
	settingsEnv: ["GEMINI_*", "GOOGLE_*"]
	stateDir: "~/.gemini"
	stateWrite: ["tmp/", "oauth_creds.json"]
	stateRead: ["settings.json", ".env", "GEMINI.md", "google_accounts.json", "policies"]

	// No efforts: Gemini CLI has no flag for them, and takes settings for one call only from a file of root's.
	families: {
		"gemini-pro": models: [{id: "gemini-2.5-pro"}]
		"gemini-flash": models: [{id: "gemini-3.5-flash"}]
		"gemini-flash-lite": models: [{id: "gemini-3.1-flash-lite"}]
	}

	declared: {
		args: ["-o", "stream-json", "--skip-trust", "-m", "{model}"]
		start: ["--session-id", "{session}"]
		resume: ["--resume", "{session}"]
		readWrite: ["--approval-mode", "yolo"]
		readOnly: ["--approval-mode", "default", "--policy", "{files}/read-only.toml"]
		noTools: ["--approval-mode", "default", "--policy", "{files}/no-tools.toml"]
		noMCP: ["--allowed-mcp-server-names", "__none__", "-e", "none"]
		noWeb: ["--policy", "{files}/no-web.toml"]
		interactive: ["-m", "{model}"]
		interactivePrompt: ["-i", "{prompt}"]
		env: GEMINI_CLI_NO_RELAUNCH: "true"
		files: {
			let deny = "[[rule]]\ndecision = 'deny'\npriority = 900\ntoolName = "
			"no-web.toml":    deny + "['google_web_search', 'web_fetch']"
			"read-only.toml": deny + "['run_shell_command', 'write_file', 'replace']"
			"no-tools.toml":  deny + "'*'"
		}
		events: [
			{when: type: "init", session: "session_id"},
			{when: {type: "message", role: "assistant"}, text: "content"},
			{when: type: "tool_use", tool: "tool_name"},
			{when: type: "result", input: "stats.input", cacheRead: "stats.cached", total: "stats.total_tokens"},
			{when: {type: "result", status: "success"}, done: true},
			{when: {type: "result", status: "error"}, error: "error.message"},
		]
		// After an API error, the exit code is the HTTP status modulo 256.
		failures: [
			{exit: [173], contains: "daily quota", kind: "usage_limit"},
			{exit: [173, 244, 246, 247, 248], kind: "passing"},
			{exit: [41, 145, 147], kind: "login"},
			{exit: [42], kind: "no_session"},
		]
	}
}
