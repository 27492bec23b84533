package report

import (
	"fmt"
	"strings"
	"text/tabwriter"

	"phax.dev/phax/exec/run/store"
)

// List is a table with one line for each run.
func List(runs []store.Summary) string {
	var out strings.Builder
	table := tabwriter.NewWriter(&out, 0, 0, 2, ' ', 0)
	_, _ = fmt.Fprintln(table, "RUN\tSTATE\tPHASES\tCOST\tUPDATED")
	for _, s := range runs {
		if s.State == store.Damaged {
			_, _ = fmt.Fprintf(table, "%s\t%s\t-\t-\tsee phax status %[1]s\n", s.Name, s.State)
			continue
		}
		updated := s.Updated.Local().Format("2006-01-02 15:04")
		_, _ = fmt.Fprintf(table, "%s\t%s\t%d/%d\t%s\t%s\n",
			s.Name, s.State, s.Done, s.Phases, Money(s.CostUSD), updated)
	}
	_ = table.Flush() // a Builder cannot fail
	return out.String()
}
