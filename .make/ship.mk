# Measuring and shipping. The tools are installed under .tools, at these versions.
BENCH_PEERS := @ai-hero/sandcastle@0.13.0 ccusage@20.0.24

.PHONY: bench

bench: build $(TOOLS)/peers/installed ## The speed table; ROWS="tiny vet" or ROWS=scale picks rows, ROUNDS=N the repeats
	go run ./cmd/bench --peers $(TOOLS)/peers $(if $(ROUNDS),--rounds $(ROUNDS)) $(ROWS)

$(TOOLS)/peers/installed:
	npm install --prefix $(@D) --no-audit --no-fund $(BENCH_PEERS)
	touch $@
