package check

import (
	"testing"

	"phax.dev/phax/exec/host/proc"
)

func TestSuitesAreHeldBackByTheirLimitAndByMemory(t *testing.T) {
	const limit, total = 4, 20 * growth
	for available, want := range map[int64]int{0: 1, total/10 + 2*growth: 2, total: limit} {
		memory := proc.Memory{Total: total, Available: available}
		turns := &Turns{Dir: t.TempDir(), Memory: func() (proc.Memory, bool) { return memory, true }}
		var ends []func()
		for range want {
			end, err := turns.await(t.Context(), limit)
			if err != nil {
				t.Fatal(err)
			}
			ends = append(ends, end)
		}
		if place, err := turns.takePlace(limit); place != nil || err != nil {
			t.Errorf("with %d bytes, more than %d suites run: %v", available, want, err)
		}
		ends[0]()
		if place, err := turns.takePlace(limit); place == nil {
			t.Errorf("with %d bytes, no suite follows one that has ended: %v", available, err)
		}
	}
}
