set -e
mkdir -p unit
cat >unit/unit.go <<'GO'
// Package unit converts amounts to SI units.
package unit

// Unit is a size in SI units.
type Unit float64

// SI converts an amount of u.
func (u Unit) SI(amount float64) float64 { return amount * float64(u) }
GO
