// Package values holds the CUE values that ship with phax.
package values

import "embed"

// Files are the built-in values, and under presets/ the package phax.dev/presets.
//
//go:embed *.cue presets/*.cue
var Files embed.FS
