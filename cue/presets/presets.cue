// Package presets holds gates and commands for common toolchains. Each preset is
// a whole configuration, so that a phax.cue can embed one or pick from several.
package presets

#Preset: {
	gates: [...]
	setup: [...]
	lock: [...]
	config: {
		commands: {"setup": setup, "lock": lock}
		gateProfiles: default: gates
		...
	}
}
