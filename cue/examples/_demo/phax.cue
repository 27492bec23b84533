import "phax.dev/presets"

name: "units"
gateProfiles: default: presets.go.gates
