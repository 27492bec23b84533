# Measuring and shipping. The tools are installed under .tools, at these versions.
BENCH_PEERS        := @ai-hero/sandcastle@0.13.0 ccusage@20.0.24
GORELEASER_PACKAGE := github.com/goreleaser/goreleaser/v2@v2.17.0
ACTIONLINT_PACKAGE := github.com/rhysd/actionlint/cmd/actionlint@v1.7.12
SITE_PACKAGES      := vitepress@1.6.4 mermaid@11.12.0

# GoReleaser takes minutes to compile. This may name the path of one that is installed.
GORELEASER ?= $(TOOLS)/bin/goreleaser
SITE_STAGE := $(TOOLS)/site/pages

.PHONY: bench dist test-dist site lint-workflows

bench: build $(TOOLS)/peers/installed ## The speed table; ROWS="tiny vet" or ROWS=scale picks rows, ROUNDS=N the repeats
	PATH="$$PATH:$(TOOLS)/temporal/bin" go run ./cmd/bench --peers $(TOOLS)/peers $(if $(ROUNDS),--rounds $(ROUNDS)) $(ROWS)

dist: $(GORELEASER) ## Archives and npm tarballs in dist/; RELEASE=1 takes the version from HEAD's tag
	$(GORELEASER) release --clean --skip=publish,announce --parallelism 1 --timeout 2h $(if $(RELEASE),,--snapshot)
	.make/npm/pack

test-dist: ## Install from dist/ and from a clone of HEAD, and run a plan with each
	.make/test-dist

lint-workflows: $(TOOLS)/bin/actionlint ## Check the GitHub workflows, and the example of one
	$< .github/workflows/*.yml docs/examples/*.yml

# The pages are copied to the generator, since it looks for its packages in the folders above them.
site: $(TOOLS)/site/installed ## The manual as a web site, in site/; SITE_BASE=/path/ if it is not served at /
	rm -rf $(SITE_STAGE) site
	mkdir -p $(SITE_STAGE)/public/docs
	cp -R *.md docs docs/.vitepress $(SITE_STAGE)
	cp -R docs/examples $(SITE_STAGE)/public/docs
	cp $(TOOLS)/site/node_modules/mermaid/dist/mermaid.min.js $(SITE_STAGE)/public
	$(TOOLS)/site/node_modules/.bin/vitepress build $(SITE_STAGE) --outDir $(CURDIR)/site --base $(or $(SITE_BASE),/)

$(TOOLS)/bin/goreleaser:
	GOBIN=$(@D) go install $(GORELEASER_PACKAGE)

$(TOOLS)/bin/actionlint:
	GOBIN=$(@D) go install $(ACTIONLINT_PACKAGE)

$(TOOLS)/peers/installed: PACKAGES := $(BENCH_PEERS)
$(TOOLS)/site/installed: PACKAGES := $(SITE_PACKAGES)
$(TOOLS)/peers/installed $(TOOLS)/site/installed:
	npm install --prefix $(@D) --no-audit --no-fund $(PACKAGES)
	touch $@
