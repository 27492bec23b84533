# Projects with real toolchains. These are installed under .tools; .ci/run names the ones that Debian has.
TOOLCHAINS       := $(TOOLS)/toolchains
TOOLCHAINS_CONDA := gradle=9.3.1 openjdk=25.0.2 rust=1.96.0 mise=2026.4.3
# Each has a folder to itself, since both bring a program named pnpm.
TOOLCHAINS_NPM   := $(TOOLCHAINS)/pnpm/installed $(TOOLCHAINS)/corepack/installed
$(TOOLCHAINS)/pnpm/installed:     PACKAGES := pnpm@10.34.11
$(TOOLCHAINS)/corepack/installed: PACKAGES := corepack@0.34.0

.PHONY: test-toolchains

test-toolchains: $(TOOLCHAINS)/conda/installed $(TOOLCHAINS_NPM) ## Real toolchains; PROJECTS='go|cargo' picks some
	CGO_ENABLED=0 go build -o $(TOOLCHAINS)/bin/ ./cmd/phax
	go test -c -tags toolchains -o $(TOOLCHAINS)/toolchains.test ./cmd/internal/toolchains
	.make/test-toolchains $(TOOLCHAINS) -test.timeout 20m -test.run 'TestProjects/^($(or $(PROJECTS),.*))$$'

$(TOOLCHAINS)/conda/installed: .make/toolchains.mk
	rm -rf $(@D)
	micromamba create -y -q -p $(@D) -c conda-forge $(TOOLCHAINS_CONDA)
	touch $@

$(TOOLCHAINS_NPM): .make/toolchains.mk
	npm install --prefix $(@D) --no-audit --no-fund $(PACKAGES)
	touch $@
