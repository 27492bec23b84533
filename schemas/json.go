package schemas

import "embed"

// JSON holds json/NAME.schema.json for each format. They are generated from the CUE by make generate.
//
//go:embed json/*.schema.json
var JSON embed.FS
