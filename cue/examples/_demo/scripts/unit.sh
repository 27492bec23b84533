# Usage: unit.sh KIND NAME SIZE
set -e
cat >"unit/$1.go" <<GO
package unit

// $2 is a unit of $1.
const $2 Unit = $3
GO
cat >"unit/$1_test.go" <<GO
package unit

import "testing"

func Test$2(t *testing.T) {
	if got := $2.SI(2); got != 2*$3 {
		t.Errorf("got %v", got)
	}
}
GO
