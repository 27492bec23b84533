# Tools that only some targets need are installed under .tools, at these versions.
GOLANGCI_LINT := github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.15.0
DEADCODE      := golang.org/x/tools/cmd/deadcode@v0.49.0
AGENT_CLIS    := @anthropic-ai/claude-code@2.1.358 @openai/codex@0.177.4 @google/gemini-cli@0.72.0

TOOLS    := $(CURDIR)/.tools
TAGS     := cli,e2e,temporal,toolchains
VERSION  ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo dev)
GOBUILD  := -trimpath -ldflags '-s -w -X main.version=$(VERSION)'
PROGRAMS := ./cmd/phax ./cmd/phax-temporal
WITH_CLIS := PATH="$(TOOLS)/clis/node_modules/.bin:$$PATH"
CONCURRENT := ./exec/... ./eval/stored ./cmd/internal/live ./cmd/internal/mcpserver ./cmd/internal/trace/...
# The packages whose tests hold a pattern.
packages = $(sort $(dir $(shell grep -rl --include='*_test.go' '$(1)' ./cmd ./eval ./exec ./providers ./schemas)))

.PHONY: build install demo test check lint generate test-cli test-fence test-race test-crash test-histories test-temporal test-e2e clean

build: ## Build into bin/
	CGO_ENABLED=0 go build $(GOBUILD) -o bin/ $(PROGRAMS)

install: ## Install into GOBIN
	CGO_ENABLED=0 go install $(GOBUILD) $(PROGRAMS)

demo: ## Run a plan of command phases in a scratch repo
	CGO_ENABLED=0 go build $(GOBUILD) -o bin/ ./cmd/phax
	@set -e; scratch=$$(mktemp -d); export PHAX_HOME="$$scratch/state"; \
	cp -R cue/examples/_demo "$$scratch/units"; cd "$$scratch/units"; \
	git init -q; git config user.name Demo; git config user.email demo@example.com; git config commit.gpgsign false; \
	git add -A; git commit -qm "Start the demo"; \
	printf '\n$$ phax run plans/units.cue\n'; "$(CURDIR)/bin/phax" run plans/units.cue; \
	printf '\n$$ git log --graph phax/units\n'; git --no-pager log --graph --format=%s phax/units; \
	printf '\nTo have Claude Code do the same work, on your account:\n  cd %s\n  %s run plans/units-agent.cue --budget 2\n' "$$PWD" "$(CURDIR)/bin/phax"

test: ## Needs only Go and git: no network, no agent CLI
	go test ./...

check: lint test ## What a change must pass

lint: $(TOOLS)/bin/golangci-lint $(TOOLS)/bin/deadcode
	@unformatted=$$(gofmt -l cmd cue eval exec providers schemas); test -z "$$unformatted" || { echo "run gofmt -w on: $$unformatted"; exit 1; }
	go mod tidy -diff
	go vet -tags $(TAGS) ./...
	GOOS=darwin go vet ./cmd/phax ./exec/...
	$(TOOLS)/bin/golangci-lint run --build-tags $(TAGS)
	@dead=$$($(TOOLS)/bin/deadcode $(PROGRAMS) && $(TOOLS)/bin/deadcode -test -tags $(TAGS) ./...) && test -z "$$dead" || { echo "$$dead"; exit 1; }
	go test ./cmd/internal/layout

generate: ## Rewrite the generated files and golden output
	go test $(call packages,flag.Bool."update") -update

test-cli: $(TOOLS)/clis/installed ## The real agent CLIs, on a scripted model
	$(WITH_CLIS) go test -tags cli -count=1 -timeout 30m -run CLI $(call packages,go:build cli)

test-fence: $(TOOLS)/clis/installed ## The tests of the sandbox again, where there is no box
	go test -exec $(CURDIR)/.make/fenced -count=1 -timeout 30m -run TestScript ./cmd/phax
	$(WITH_CLIS) go test -exec $(CURDIR)/.make/fenced -tags cli -count=1 -timeout 30m -run CLI ./cmd/internal/realcli

test-race: ## The concurrent packages and scripts, under the race detector; needs a C compiler
	.make/raced go test -race -count=1 -timeout 30m $(CONCURRENT)
	@# The detector makes each start of phax slow, so only the scripts in which things happen at once are run.
	.make/raced go test -race -count=1 -timeout 30m -run 'TestScript/^(run-(diamond|many|budget)|gates-at-once)$$' ./cmd/phax

test-crash: ## Kill phax at 200 seeded moments, and resume
	go test ./cmd/phax -count=1 -timeout 30m -run TestCrash -crashes 200

test-histories: ## Edit, land, revert and rerun plans in 150 seeded histories, against an oracle
	go test ./cmd/internal/histories -count=1 -timeout 30m -v -run Histories -histories 150

test-temporal: ## A real Temporal server with two workers
	command -v temporal >/dev/null || $(MAKE) $(TOOLS)/temporal
	PATH="$$PATH:$(TOOLS)/temporal/bin" go test -tags temporal -count=1 -timeout 20m -run Temporal ./cmd/phax-temporal/...

test-e2e: ## The live services, with PHAX_E2E_RUN=1; it costs money
	go test -tags e2e -count=1 -timeout 60m -run E2E -v $(call packages,go:build.*e2e)

clean:
	rm -rf bin dist site

-include .make/*.mk

$(TOOLS)/bin/golangci-lint:
	GOBIN=$(TOOLS)/bin go install $(GOLANGCI_LINT)

$(TOOLS)/bin/deadcode:
	GOBIN=$(TOOLS)/bin go install $(DEADCODE)

$(TOOLS)/clis/installed:
	npm install --prefix $(@D) --no-audit --no-fund $(AGENT_CLIS)
	touch $@

$(TOOLS)/temporal:
	micromamba create -y -q -p $@ -c conda-forge temporalio-cli
