set -e
cat >main.go <<'GO'
// Command units converts between units.
package main

import (
	"fmt"

	"example.com/units/unit"
)

func main() {
	fmt.Printf("3 miles are %.0f m\n", unit.Mile.SI(3))
	fmt.Printf("3 pounds are %.2f kg\n", unit.Pound.SI(3))
}
GO
