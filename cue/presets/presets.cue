// Package presets holds the usual gates and commands of common toolchains:
//
//	import "phax.dev/presets"
//
//	commands: presets.go.commands
//	gateProfiles: default: presets.go.gates
package presets

go: {
	commands: {setup: ["go mod download"], lock: ["go mod tidy"]}
	gates: [{command: "go vet ./..."}, {command: "go test ./..."}]
}

node: npm

npm: {
	commands: {setup: ["npm ci"], lock: ["npm install --package-lock-only"]}
	gates: [{command: "npm test"}]
}

pnpm: {
	commands: {setup: ["pnpm install --frozen-lockfile"], lock: ["pnpm install --lockfile-only --no-frozen-lockfile"]}
	gates: [{command: "pnpm test"}]
}

// Every release of Yarn takes a plain install, and their flags differ.
yarn: {
	commands: {setup: ["yarn install"], lock: ["YARN_ENABLE_IMMUTABLE_INSTALLS=false yarn install"]}
	gates: [{command: "yarn test"}]
}

bun: {
	commands: {setup: ["bun install --frozen-lockfile"], lock: ["bun install --lockfile-only"]}
	gates: [{command: "bun run test"}]
}

// For a project whose dependencies are installed already.
python: {
	commands: {}
	gates: [{command: "python3 -m pytest"}]
}

uv: {
	commands: {setup: ["uv sync"], lock: ["uv lock"]}
	gates: [{command: "uv run pytest"}]
}

rust: {
	commands: {setup: ["cargo fetch"], lock: ["cargo fetch"]}
	gates: [{command: "cargo test"}]
}

// A daemon would not outlive the gate. gradlew and mvnw are for projects that have those wrappers.
gradle: {
	commands: {}
	gates: [{command: "gradle --no-daemon check"}]
}

gradlew: {
	commands: {}
	gates: [{command: "./gradlew --no-daemon check"}]
}

maven: {
	commands: {}
	gates: [{command: "mvn --batch-mode verify"}]
}

mvnw: {
	commands: {}
	gates: [{command: "./mvnw --batch-mode verify"}]
}

make: {
	commands: {}
	gates: [{command: "make test"}]
}
