package schemas

import "embed"

// All JSON Schemas are generated from the CUE by make generate.

// JSON holds json/NAME.schema.json for each kind of file.
//
//go:embed json/*.schema.json
var JSON embed.FS

// Messages holds messages/NAME.schema.json for what passes between a run and its workers through a queue.
//
//go:embed messages/*.schema.json
var Messages embed.FS

// Answers holds answers/NAME.schema.json for each answer that a model is asked for.
//
//go:embed answers/*.schema.json
var Answers embed.FS
