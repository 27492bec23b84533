// A diamond of command phases, which needs no agent and no account.
// units-agent.cue has an agent do the same work.
name:  "units"
title: "Convert lengths and weights"

phases: core: {
	run: ["sh", "scripts/core.sh"]
	files: create: ["unit/unit.go"]
	commit: subject: "Add the Unit type"
}

// These two run at once.
for kind, unit in {length: {name: "Mile", size: "1609.344"}, weight: {name: "Pound", size: "0.45359237"}} {
	phases: (kind): {
		needs: ["core"]
		run: ["sh", "scripts/unit.sh", kind, unit.name, unit.size]
		files: create: ["unit/\(kind).go", "unit/\(kind)_test.go"]
		commit: subject: "Add a unit of \(kind)"
	}
}

// This one starts from their join.
phases: cli: {
	needs: ["length", "weight"]
	run: ["sh", "scripts/cli.sh"]
	files: edit: ["main.go"]
	gates: [{command: "go run ."}]
	commit: subject: "Print conversions"
}
