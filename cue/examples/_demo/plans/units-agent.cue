// The diamond of units.cue, done by an agent.
name:    "units-agent"
title:   "Convert lengths and weights"
context: "A small Go module that uses the standard library only. Ignore the scripts folder."
effort:  "low"

phases: core: {
	prompt: "Add package unit with a type Unit, a float64 that holds a size in SI units, and a method SI(amount) that converts an amount to them."
	files: create: ["unit/unit.go"]
	commit: subject: "Add the Unit type"
}

// These two run at once.
for kind, unit in {length: "Mile", weight: "Pound"} {
	phases: (kind): {
		needs: ["core"]
		prompt: "Add the constant \(unit), a unit of \(kind), with a test."
		files: create: ["unit/\(kind).go", "unit/\(kind)_test.go"]
		commit: subject: "Add a unit of \(kind)"
	}
}

// This one starts from their join.
phases: cli: {
	needs: ["length", "weight"]
	prompt: "Make the command print 3 miles in metres and 3 pounds in kilograms."
	files: edit: ["main.go"]
	gates: [{command: "go run ."}]
	commit: subject: "Print conversions"
}
