package values

// The built-in layer of configuration. Defaults of single values are in the schema.
config: {
	protect: [
		"phax.cue", "phax.json", "phax.local.cue", "phax.local.json",
		".github/workflows", ".claude", ".codex", ".mcp.json",
	]
	manifests: [
		"**/go.mod", "**/go.work", "**/package.json", "**/pnpm-workspace.yaml", "**/deno.json",
		"**/pyproject.toml", "**/requirements*.in", "**/Pipfile", "**/setup.py", "**/setup.cfg",
		"**/Cargo.toml", "**/Gemfile", "**/composer.json", "**/mix.exs", "**/pubspec.yaml",
		"**/pom.xml", "**/build.gradle", "**/build.gradle.kts", "**/*.csproj", "**/Package.swift",
	]
	setupInputs: [
		for manifest in manifests {manifest},
		"**/go.sum", "**/package-lock.json", "**/npm-shrinkwrap.json", "**/yarn.lock",
		"**/pnpm-lock.yaml", "**/bun.lock", "**/bun.lockb", "**/deno.lock", "**/uv.lock",
		"**/poetry.lock", "**/Pipfile.lock", "**/requirements*.txt", "**/Cargo.lock",
		"**/Gemfile.lock", "**/composer.lock", "**/mix.lock", "**/pubspec.lock", "**/Package.resolved",
	]
}

// The built-in security profiles, one for each mode.
securityProfiles: {
	secure: {network: profile: "dev-allowlist", mcp: mode: "disabled"}
	isolated: secure
	unsafe: {network: profile: "open", mcp: mode: "provider-default"}
}

// Where records go when their destination is in-repo and names no remote.
recordsRemote: "origin"
