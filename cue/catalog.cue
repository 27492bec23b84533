// The agent CLIs and their models, each family's preferred model first. The models are those of
// Claude Code 2.1.358, Codex 0.177.4 and Gemini CLI 0.72.0; the prices are what Claude Code charges.
_toHigh: ["low", "medium", "high"]
_toMax: ["low", "medium", "high", "xhigh", "max"]
_toUltra: ["low", "medium", "high", "xhigh", "max", "ultra"]
_claude: ["low", "medium", "high", "xhigh", "max", "ultracode"]

catalog: providers: {
"claude-code": {
	executable: "claude"
	install: "npm install -g @anthropic-ai/claude-code"
	domains: ["api.anthropic.com", "platform.claude.com", "console.anthropic.com", "claude.ai"]
	baseURLEnv: ["ANTHROPIC_BASE_URL", "ANTHROPIC_BEDROCK_BASE_URL", "ANTHROPIC_VERTEX_BASE_URL", "ANTHROPIC_FOUNDRY_BASE_URL", "AWS_ENDPOINT_URL", "AWS_ENDPOINT_URL_BEDROCK_RUNTIME", "AWS_ENDPOINT_URL_STS"]
	keyEnv: ["ANTHROPIC_AUTH_TOKEN", "ANTHROPIC_API_KEY", "CLAUDE_CODE_OAUTH_TOKEN", "ANTHROPIC_CUSTOM_HEADERS", "ANTHROPIC_FOUNDRY_API_KEY", "AWS_BEARER_TOKEN_BEDROCK"]
	stateDir: "~/.claude"
	stateEnv: "CLAUDE_CONFIG_DIR"
	// A login is refreshed under a lock in this folder, and replaced whole.
	stateWrite: ["./"]
	stateRead: ["settings.json", "CLAUDE.md", "agents", "commands", "hooks", "local", "rules", "skills"]
	families: {
		"claude-fable": models: [
			{id: "claude-fable-5-2", efforts: _claude, price: {input: 8, output: 40, cacheRead: 0.2, cacheWrite: 10}},
			{id: "claude-fable-5-1", efforts: _claude, price: {input: 10, output: 50, cacheRead: 0.25, cacheWrite: 12.5}},
			{id: "claude-fable-5", efforts: _claude, price: {input: 10, output: 50, cacheRead: 1, cacheWrite: 12.5}},
		]
		"claude-opus": models: [
			{id: "claude-opus-5-6", efforts: _claude, price: {input: 4, output: 20, cacheRead: 0.2, cacheWrite: 5}},
			{id: "claude-opus-5-5", efforts: _claude, price: {input: 4, output: 20, cacheRead: 0.2, cacheWrite: 5}},
			{id: "claude-opus-5", efforts: _claude, price: {input: 5, output: 25, cacheRead: 0.5, cacheWrite: 6.25}},
			{id: "claude-opus-4-8", efforts: _claude, price: {input: 5, output: 25, cacheRead: 0.5, cacheWrite: 6.25}},
			{id: "claude-opus-4-7", efforts: _claude, price: {input: 5, output: 25, cacheRead: 0.5, cacheWrite: 6.25}},
			{id: "claude-opus-4-6", efforts: ["low", "medium", "high", "max"], price: {input: 5, output: 25, cacheRead: 0.5, cacheWrite: 6.25}},
			{id: "claude-opus-4-5", efforts: _toHigh, price: {input: 5, output: 25, cacheRead: 0.5, cacheWrite: 6.25}},
		]
		"claude-sonnet": models: [
			{id: "claude-sonnet-5-6", efforts: _claude, price: {input: 2, output: 10, cacheRead: 0.1, cacheWrite: 2.5}},
			{id: "claude-sonnet-5-5", efforts: _claude, price: {input: 2, output: 10, cacheRead: 0.1, cacheWrite: 2.5}},
			{id: "claude-sonnet-5", efforts: _claude, price: {input: 2, output: 10, cacheRead: 0.2, cacheWrite: 2.5}},
			{id: "claude-sonnet-4-6", efforts: ["low", "medium", "high", "max"], price: {input: 3, output: 15, cacheRead: 0.3, cacheWrite: 3.75}},
			{id: "claude-sonnet-4-5", efforts: ["none"], price: {input: 3, output: 15, cacheRead: 0.3, cacheWrite: 3.75}},
		]
		"claude-haiku": models: [
			{id: "claude-haiku-5-5", efforts: _claude, price: {input: 0.1, output: 0.5, cacheRead: 0.01, cacheWrite: 0.125}},
			{id: "claude-haiku-4-5-20251001", efforts: ["none"], price: {input: 1, output: 5, cacheRead: 0.1, cacheWrite: 1.25}},
		]
	}
}

"codex-cli": {
	enabled: false
	executable: "codex"
	install: "npm install -g @openai/codex"
	domains: ["api.openai.com", "auth.openai.com", "chatgpt.com"]
	keyEnv: ["CODEX_API_KEY"]
	stateDir: "~/.codex"
	stateEnv: "CODEX_HOME"
	stateWrite: ["./", "sessions/"]
	stateRead: ["config.toml", ".env", "AGENTS.md", "packages", "rules"]
	families: "openai-gpt": models: [
		{id: "gpt-6.3-astra", efforts: _toUltra},
		{id: "gpt-6.2-sol", efforts: _toUltra},
		{id: "gpt-6.2-astra", efforts: _toUltra},
		{id: "gpt-6.1-sol", efforts: _toUltra},
		{id: "gpt-6.1-terra", efforts: _toUltra},
		{id: "gpt-6-astra", efforts: _toUltra},
		{id: "gpt-6-sol", efforts: _toUltra},
		{id: "gpt-6-luna", efforts: _toMax},
		{id: "gpt-5.6-sol", efforts: _toUltra},
		{id: "gpt-5.6-terra", efforts: _toUltra},
		{id: "gpt-5.6-luna", efforts: _toMax},
		{id: "gpt-5.5", efforts: ["low", "medium", "high", "xhigh"]},
	]
}

"mistral-vibe": {
	enabled: false
	executable: "vibe"
	install: "uv tool install mistral-vibe"
	modelEnvVar: "VIBE_ACTIVE_MODEL"
	defaultAgent: "auto-approve"
	domains: ["api.mistral.ai"]
	keyEnv: ["MISTRAL_API_KEY"]
	settingsEnv: ["VIBE_*", "MISTRAL_*"]
	stateDir: "~/.vibe"
	stateEnv: "VIBE_HOME"
	stateWrite: ["logs/"]
	stateRead: ["config.toml", ".env", "AGENTS.md", "agents", "prompts"]
	families: "mistral-medium": models: [
		for effort in ["off", "low", "medium", "high", "max"] {id: "phax-mistral-medium-3.5-\(effort)", efforts: [effort]},
	]
}
}
