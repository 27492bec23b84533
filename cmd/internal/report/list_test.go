package report

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"phax.dev/phax/exec/run/store"
	"phax.dev/phax/exec/run/view"
)

// A list reads each run's stored summary, where all else replays its journal.
func TestListAgreesWithTheView(t *testing.T) {
	runs := store.Store{Dir: t.TempDir()}
	if err := os.CopyFS(runs.Dir, os.DirFS("../../../testdata/stored/v1")); err != nil {
		t.Fatal(err)
	}
	rows := strings.Split(strings.TrimSpace(List(runs.List(false))), "\n")[1:]
	if len(rows) == 0 {
		t.Fatal("no run is listed")
	}
	for _, row := range rows {
		got := strings.Fields(row)[:4]
		run, err := runs.Read(got[0])
		if err != nil {
			t.Fatal(err)
		}
		v := view.Of(run)
		phases := v.Phases()
		done := fmt.Sprintf("%d/%d", phases.Groups[view.Done], phases.Total)
		if want := []string{v.Spec.Name, string(v.State), done, Money(v.PaidUSD())}; !slices.Equal(got, want) {
			t.Errorf("the list says %q, and the view %q", got, want)
		}
	}
}
