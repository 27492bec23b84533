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
	lockFiles: [
		"**/go.sum", "**/go.work.sum", "**/package-lock.json", "**/npm-shrinkwrap.json", "**/yarn.lock",
		"**/pnpm-lock.yaml", "**/bun.lock", "**/bun.lockb", "**/deno.lock", "**/uv.lock", "**/pdm.lock",
		"**/poetry.lock", "**/Pipfile.lock", "**/requirements*.txt", "**/Cargo.lock", "**/gradle.lockfile",
		"**/Gemfile.lock", "**/composer.lock", "**/mix.lock", "**/pubspec.lock", "**/Package.resolved",
	]
	setupInputs: [for manifest in manifests {manifest}, for lockFile in lockFiles {lockFile}]
	tests: [
		"**/{test,tests,testdata,__tests__,__mocks__,__fixtures__,e2e}/**",
		"**/*_test.*",
		"**/*.{test,spec,test-d,e2e-spec,cy}.{js,jsx,mjs,cjs,ts,tsx,mts,cts}", "**/test.{js,mjs,cjs,ts}",
		"**/test_*.{py,rb}", "**/{test,tests}.{py,rs}", "**/*_tests.{py,rs}",
		"**/src/{androidTest,integrationTest,testFixtures,it}/**", "**/*{Test,Tests,IT}.{java,kt}",
		"**/*_spec.rb", "**/spec/**/*.rb", "**/spec/fixtures/**", "**/*.feature",
		"**/{__snapshots__,*-snapshots}/**", "**/*.{snap,golden,ambr}", "**/*.approved.*",
	]
	testSettings: [
		"**/{jest,vitest,playwright,cypress,ava}.{config,setup,workspace}.*", "**/karma.conf.*", "**/setupTests.*",
		"**/.{mocharc,nycrc,c8rc,taprc}*",
		"**/{conftest,sitecustomize,noxfile}.py", "**/{pytest,.pytest}.{ini,toml}", "**/tox.ini", "**/.coveragerc",
		"**/nextest.toml",
		"**/junit-platform.properties", "**/testng.xml", "**/.mvn/maven.config",
		"**/.rspec", "**/.simplecov", "**/{spec,rails,test}_helper.rb", "**/spec/support/**",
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
