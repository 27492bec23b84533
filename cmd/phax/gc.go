package main

import (
	"os"
	"runtime"
	"runtime/debug"
)

// Most commands end with less than 16 MB allocated, and collecting it would be a fifth
// of their time. So the first collection comes late, and the later ones as usual.
func init() {
	if os.Getenv("GOGC") != "" {
		return
	}
	usual := debug.SetGCPercent(400)
	runtime.AddCleanup(new([64]byte), func(percent int) { debug.SetGCPercent(percent) }, usual)
}
