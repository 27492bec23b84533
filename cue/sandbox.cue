// What the box knows of toolchains. Paths that do not exist are skipped.
sandbox: {
	// The user's own are the lower layer, and writes go to a private one. The fence starts them empty.
	caches: [
		"~/.cache/go-build", "~/Library/Caches/go-build", "~/go/pkg/mod", "~/go/pkg/sumdb", "~/go/bin",
		"~/.cache/golangci-lint", "~/Library/Caches/golangci-lint",
		"~/.cache/staticcheck", "~/Library/Caches/staticcheck",
		"~/.npm/_cacache", "~/.npm/_npx", "~/.cache/node/corepack",
		"~/.cache/node-gyp", "~/Library/Caches/node-gyp",
		"~/.cache/yarn", "~/Library/Caches/Yarn", "~/.yarn/berry",
		"~/.cache/pnpm", "~/Library/Caches/pnpm", "~/.local/share/pnpm/store", "~/Library/pnpm/store",
		"~/.local/share/pnpm/.tools", "~/.bun/install/cache", "~/.cache/deno", "~/Library/Caches/deno",
		"~/.cache/ms-playwright", "~/.cache/puppeteer", "~/.cache/Cypress", "~/.cache/prisma", "~/.cache/electron",
		"~/.cargo/registry", "~/.cargo/git",
		"~/.cache/pip", "~/Library/Caches/pip", "~/.cache/uv", "~/.cache/pre-commit",
		"~/.cache/pypoetry", "~/Library/Caches/pypoetry", "~/.local/share/virtualenvs", "~/.local/share/hatch",
		"~/.m2/repository", "~/.m2/wrapper", "~/.gradle/caches", "~/.gradle/wrapper", "~/.gradle/jdks",
		"~/.ivy2/cache", "~/.cache/coursier", "~/.nuget/packages", "~/.cache/composer", "~/.pub-cache/hosted",
		"~/.hex/packages", "~/.bundle/cache", "~/.cache/mise", "~/.local/state/mise",
		"~/.cache/ccache", "~/Library/Caches/ccache",
		"~/.cache/sccache", "~/Library/Caches/Mozilla.sccache", "~/.cache/zig",
	]

	// Made empty in the home folder, if the user has them.
	folders: ["~/.cache", "~/.config", "~/.local/share", "~/.gradle/.tmp", "~/.gradle/daemon", "~/.gradle/native"]

	// Shown read-only, as are the folders on PATH and the paths that allowed variables name.
	toolchains: [
		"~/sdk", "~/.cargo/bin", "~/.rustup",
		"~/.nvm", "~/.volta", "~/.fnm", "~/.local/share/fnm", "~/.npm-global", "~/.bun/bin", "~/.deno/bin",
		"~/.local/share/pnpm/global", "~/Library/pnpm/global",
		"~/.pyenv", "~/.local/share/uv/python", "~/.local/share/uv/tools", "~/.local/share/pipx", "~/.local/pipx",
		"~/.local/share/pypoetry", "~/.virtualenvs", "~/miniconda3", "~/miniforge3", "~/anaconda3",
		"~/.asdf", "~/.tool-versions", "~/.local/share/mise", "~/.sdkman", "~/.jenv", "~/.m2/toolchains.xml",
		"~/.rbenv", "~/.rvm", "~/.local/share/gem/ruby", "~/.gem/ruby", "~/.mix", "~/.dotnet/tools",
		"~/.nix-profile", "~/.local/bin", "~/.local/lib",
	]

	// Copied into the home folder without their comments and logins. The hosts that they name can be reached.
	settings: [
		"~/.config/go/env", "~/Library/Application Support/go/env",
		"~/.npmrc", "~/.config/pnpm/rc", "~/.yarnrc", "~/.yarnrc.yml", "~/.bunfig.toml",
		"~/.config/pip/pip.conf", "~/.pip/pip.conf", "~/.config/uv/uv.toml", "~/.config/pypoetry/config.toml",
		"~/.cargo/config.toml", "~/.m2/settings.xml", "~/.config/mise/config.toml",
	]

	// More files that name registries: the system's, and the checkout's.
	registryFiles: [
		"/etc/pip.conf", "/etc/npmrc", "/usr/local/etc/npmrc", "/etc/uv/uv.toml",
		".npmrc", ".yarnrc", ".yarnrc.yml", ".cargo/config.toml", "uv.toml", "pip.conf",
	]

	// The variables that name registries.
	registryEnv: ["GOPROXY", "GOSUMDB", "*REGISTRY*", "*INDEX*", "*_MIRROR", "RUSTUP_DIST_SERVER", "PIP_FIND_LINKS"]

	// The variables with which users move a folder from its usual place. Of several that apply, the last counts.
	moves: [
		{usual: "~/.cache", variable: "XDG_CACHE_HOME"},
		{usual: "~/.config", variable: "XDG_CONFIG_HOME"},
		{usual: "~/.local/share", variable: "XDG_DATA_HOME"},
		{usual: "~/.local/state", variable: "XDG_STATE_HOME"},
		{usual: "~/go", variable: "GOPATH"},
		{usual: "~/go/bin", variable: "GOBIN"},
		{usual: "~/go/pkg/mod", variable: "GOMODCACHE"},
		{usual: "~/.cache/go-build", variable: "GOCACHE"},
		{usual: "~/.config/go/env", variable: "GOENV"},
		{usual: "~/.cache/golangci-lint", variable: "GOLANGCI_LINT_CACHE"},
		{usual: "~/.npm", variable: "npm_config_cache"},
		{usual: "~/.npmrc", variable: "npm_config_userconfig"},
		{usual: "~/.cache/node/corepack", variable: "COREPACK_HOME"},
		{usual: "~/.cache/yarn", variable: "YARN_CACHE_FOLDER"},
		{usual: "~/.local/share/pnpm", variable: "PNPM_HOME"},
		{usual: "~/.local/share/pnpm/store", variable: "npm_config_store_dir"},
		{usual: "~/.cache/ms-playwright", variable: "PLAYWRIGHT_BROWSERS_PATH"},
		{usual: "~/.cargo", variable: "CARGO_HOME"},
		{usual: "~/.rustup", variable: "RUSTUP_HOME"},
		{usual: "~/.cache/pip", variable: "PIP_CACHE_DIR"},
		{usual: "~/.config/pip/pip.conf", variable: "PIP_CONFIG_FILE"},
		{usual: "~/.cache/uv", variable: "UV_CACHE_DIR"},
		{usual: "~/.cache/pre-commit", variable: "PRE_COMMIT_HOME"},
		{usual: "~/.gradle", variable: "GRADLE_USER_HOME"},
		{usual: "~/.local/share/mise", variable: "MISE_DATA_DIR"},
		{usual: "~/.cache/mise", variable: "MISE_CACHE_DIR"},
		{usual: "~/.cache/ccache", variable: "CCACHE_DIR"},
		{usual: "~/.cache/sccache", variable: "SCCACHE_DIR"},
		{usual: "~/.claude", variable: "CLAUDE_CONFIG_DIR"},
		{usual: "~/.codex", variable: "CODEX_HOME"},
		{usual: "~/.vibe", variable: "VIBE_HOME"},
		{usual: "~/.config/gh", variable: "GH_CONFIG_DIR"},
		{usual: "~/.gnupg", variable: "GNUPGHOME"},
		{usual: "~/.docker", variable: "DOCKER_CONFIG"},
		{usual: "~/.kube", variable: "KUBECONFIG"},
		{usual: "~/.aws/credentials", variable: "AWS_SHARED_CREDENTIALS_FILE"},
		{usual: "~/.config/gcloud", variable: "GOOGLE_APPLICATION_CREDENTIALS"},
	]

	// These name a folder of build output, whose files a tool would take for the worktree's own. It starts empty.
	outputEnv: ["CARGO_TARGET_DIR", "CARGO_BUILD_TARGET_DIR", "GOTMPDIR", "PYTHONPYCACHEPREFIX"]

	// These name an environment that installers write to, which therefore gets a private layer.
	environmentEnv: ["VIRTUAL_ENV", "CONDA_PREFIX", "GEM_HOME"]

	// These list the folders whose settings a tool trusts. The fence adds the worktree, which the user never saw.
	trustEnv: ["MISE_TRUSTED_CONFIG_PATHS"]

	// The programs that make a tool folder of their own when setup runs them.
	makers: [
		{folder: "node_modules", programs: ["npm", "pnpm", "yarn", "bun", "corepack"]},
		{folder: ".venv", programs: ["uv", "poetry", "pdm", "pipenv"]},
	]

	// The files in which a path can name a dependency beside the repository.
	siblingManifests: ["go.mod", "package.json", "Cargo.toml", "pyproject.toml"]

	// Hidden even where a variable has moved them out of the home folder, or a grant opens a folder above them.
	credentials: [
		"~/.ssh", "~/.gnupg", "~/.aws", "~/.aws/credentials", "~/.azure", "~/.kube", "~/.config/gcloud",
		"~/.netrc", "~/.git-credentials", "~/.config/git/credentials", "~/.config/gh", "~/.config/glab-cli",
		"~/.docker/config.json", "~/.pypirc", "~/.cargo/credentials", "~/.cargo/credentials.toml",
		"~/.gradle/gradle.properties", "~/.gem/credentials", "~/.terraform.d/credentials.tfrc.json", "~/.vault-token", "~/.pgpass",
		"~/.password-store", "~/.config/op", "~/.local/share/keyrings", "~/Library/Keychains",
		"~/.config/temporalio", "~/Library/Application Support/temporalio",
		"~/.claude", "~/.claude.json", "~/.codex", "~/.gemini", "~/.vibe",
	]

	// Globs over upper-cased names: the variables that commands get, besides those of passEnv.
	env: [
		"PATH", "USER", "LOGNAME", "SHELL", "TERM", "COLORTERM", "NO_COLOR", "FORCE_COLOR", "CI", "SOURCE_DATE_EPOCH",
		"LANG", "LANGUAGE", "LC_*", "TZ", "TZDIR", "LOCALE_ARCHIVE", "XDG_{CACHE,DATA,STATE}_HOME", "XDG_DATA_DIRS",
		"SSL_CERT_{FILE,DIR}", "*_CA_BUNDLE", "*_CAINFO", "NIX_SSL_CERT_FILE", "GRPC_DEFAULT_SSL_ROOTS_FILE_PATH",
		"GIT_{AUTHOR,COMMITTER}_{NAME,EMAIL}", "GIT_CONFIG_NOSYSTEM", "GIT_EXEC_PATH", "GIT_TEMPLATE_DIR",
		"CC", "CXX", "AR", "LD", "{C,CXX,CPP,LD,MAKE}FLAGS", "CPATH", "*_INCLUDE_PATH", "*LIBRARY_PATH", "PKG_CONFIG*",
		"CMAKE_*", "CCACHE_DIR", "SCCACHE_DIR", "OPENSSL_*", "{OMP,OPENBLAS,MKL}_*", "CUDA_{HOME,PATH}",
		"SDKROOT", "DEVELOPER_DIR", "MACOSX_DEPLOYMENT_TARGET", "HOMEBREW_PREFIX", "NIX_{CC,BINTOOLS,CFLAGS,LDFLAGS}*",
		"GO{ROOT,PATH,BIN,CACHE,MODCACHE,FLAGS,PROXY,SUMDB,PRIVATE,NOPROXY,NOSUMDB,INSECURE,TOOLCHAIN,WORK,TMPDIR}",
		"GO{OS,ARCH,AMD64,ARM64,EXPERIMENT,DEBUG,MAXPROCS,MEMLIMIT,111MODULE}", "CGO_*", "GOLANGCI_LINT_CACHE",
		"NODE_{ENV,OPTIONS,PATH,EXTRA_CA_CERTS,USE_SYSTEM_CA}", "NPM_CONFIG_*", "PNPM_*", "YARN_*", "COREPACK_*",
		"NVM_{DIR,BIN}", "VOLTA_HOME", "FNM_*", "BUN_INSTALL", "DENO_{DIR,CERT}", "PLAYWRIGHT_BROWSERS_PATH",
		"PYTHON*", "VIRTUAL_ENV", "PYENV_*", "PIP_*", "UV_*", "POETRY_{HOME,VIRTUALENVS_*}", "PRE_COMMIT_HOME",
		"CONDA_{PREFIX,DEFAULT_ENV}", "CARGO_*", "RUST{C,C_WRAPPER,FLAGS,DOCFLAGS,_BACKTRACE,UP_*}",
		"{JAVA,JDK,MAVEN,M2,GRADLE,ANDROID}_HOME", "GRADLE_USER_HOME", "ANDROID_SDK_ROOT", "SDKMAN_DIR",
		"GEM_{HOME,PATH}", "RBENV_*", "RUBY{LIB,OPT}", "DOTNET_ROOT", "ASDF_*", "MISE_*", "PERL5LIB",
	]

	// Globs over upper-cased names: variables that may hold a login, which only passEnv lets through.
	secretEnv: [
		"*TOKEN", "*TOKEN_*", "*SECRET*", "*PASSWORD*", "*PASSWD*", "*PASSPHRASE*", "*CREDENTIAL*",
		"*_KEY", "*_KEY_DATA", "*APIKEY*", "*API_KEY*", "*ACCESS_KEY*", "*PRIVATE_KEY*", "*_PAT", "*_AUTH", "*_AUTH_*",
		"*_CUSTOM_HEADERS", "SSH_AUTH_SOCK",
	]

	// The public package registries.
	registries: [
		"proxy.golang.org", "sum.golang.org",
		"registry.npmjs.org", "registry.yarnpkg.com", "repo.yarnpkg.com", "nodejs.org", "jsr.io", "npm.jsr.io",
		"crates.io", "index.crates.io", "static.crates.io", "static.rust-lang.org",
		"pypi.org", "files.pythonhosted.org", "conda.anaconda.org",
		"repo.maven.apache.org", "repo1.maven.org", "maven.google.com", "dl.google.com",
		"plugins.gradle.org", "plugins-artifacts.gradle.org", "services.gradle.org",
		"rubygems.org", "index.rubygems.org", "api.nuget.org", "repo.packagist.org", "repo.hex.pm", "pub.dev",
	]
}
