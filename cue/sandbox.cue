// The lists that every security profile builds on. Paths that do not exist are skipped.
sandbox: {
	// Writable for setup, gates and command phases. Each is a leaf: never a folder on
	// PATH or one that holds config, where a write would later run unconfined.
	caches: [
		"~/.cache/go-build", "~/Library/Caches/go-build", "~/go/pkg/mod", "~/go/pkg/sumdb",
		"~/.cache/golangci-lint", "~/Library/Caches/golangci-lint",
		"~/.cache/staticcheck", "~/Library/Caches/staticcheck",
		"~/.npm/_cacache", "~/.npm/_logs",
		"~/.cache/node-gyp", "~/Library/Caches/node-gyp",
		"~/.cache/yarn", "~/Library/Caches/Yarn", "~/.yarn/berry/cache", "~/.yarn/berry/index", "~/.yarn/berry/metadata",
		"~/.cache/pnpm", "~/Library/Caches/pnpm", "~/.local/share/pnpm/store", "~/Library/pnpm/store",
		"~/.bun/install/cache", "~/.cache/deno", "~/Library/Caches/deno",
		"~/.cargo/registry", "~/.cargo/git", "~/.cargo/.package-cache", "~/.cargo/.package-cache-mutate",
		"~/.cache/pip", "~/Library/Caches/pip", "~/.cache/uv",
		"~/.cache/pypoetry", "~/Library/Caches/pypoetry",
		"~/.m2/repository", "~/.gradle/caches", "~/.nuget/packages",
		"~/.cache/ccache", "~/Library/Caches/ccache",
		"~/.cache/sccache", "~/Library/Caches/Mozilla.sccache", "~/.cache/zig",
	]

	// Readable when isolated hides the rest of the home folder.
	toolchains: [
		"~/go/bin", "~/sdk", "~/.config/go", "~/Library/Application Support/go",
		"~/.cargo/bin", "~/.cargo/config.toml", "~/.rustup",
		"~/.nvm", "~/.volta", "~/.fnm", "~/.local/share/fnm", "~/.npm-global", "~/.bun", "~/.deno",
		"~/.local/share/pnpm", "~/Library/pnpm", "~/.cache/node/corepack",
		"~/.pyenv", "~/.local/share/uv/python", "~/.local/share/uv/tools", "~/.local/share/pipx", "~/.local/pipx",
		"~/miniconda3", "~/miniforge3", "~/anaconda3",
		"~/.asdf", "~/.tool-versions", "~/.local/share/mise", "~/.rbenv", "~/.sdkman", "~/.nix-profile",
		"~/.local/bin", "~/.local/lib", "~/.gitconfig", "~/.config/git/config", "~/.config/git/ignore",
	]

	// Unreadable for setup, gates and command phases, unless allowRead names one.
	credentials: [
		"~/.ssh", "~/.gnupg", "~/.aws", "~/.azure", "~/.kube", "~/.config/gcloud",
		"~/.netrc", "~/.git-credentials", "~/.config/git/credentials", "~/.config/gh", "~/.config/glab-cli",
		"~/.docker/config.json", "~/.pypirc", "~/.cargo/credentials", "~/.cargo/credentials.toml",
		"~/.gem/credentials", "~/.terraform.d/credentials.tfrc.json", "~/.vault-token", "~/.pgpass",
		"~/.password-store", "~/.config/op", "~/.local/share/keyrings", "~/Library/Keychains",
		"~/.config/temporalio", "~/Library/Application Support/temporalio",
		"~/.claude", "~/.claude.json", "~/.codex", "~/.gemini", "~/.vibe",
	]

	// Globs over upper-cased variable names. These reach no command unless passEnv lists them.
	secretEnv: [
		"*TOKEN", "*TOKEN_*", "*SECRET*", "*PASSWORD*", "*PASSWD*", "*PASSPHRASE*", "*CREDENTIAL*",
		"*_KEY", "*_KEY_DATA", "*APIKEY*", "*API_KEY*", "*ACCESS_KEY*", "*PRIVATE_KEY*", "*_PAT", "*_AUTH",
		"*_CUSTOM_HEADERS", "SSH_AUTH_SOCK",
	]

	// What the dev-allowlist network profile allows besides allowDomains.
	devDomains: [
		"proxy.golang.org", "sum.golang.org",
		"registry.npmjs.org", "registry.yarnpkg.com",
		"crates.io", "index.crates.io", "static.crates.io",
		"pypi.org", "files.pythonhosted.org",
	]
}
