// Package schemas holds the CUE definitions of the files that phax reads and writes.
package schemas

import "embed"

// Files are the schemas. Each may use the definitions in common.cue.
//
//go:embed *.cue rules/*.cue
var Files embed.FS
