// Command bench measures phax against its speed targets, and prints a Markdown table.
//
// Each row is a file that calls register. Run it from the root of the module, as make bench does.
package main

import (
	"cmp"
	"fmt"
	"log"
	"os"
	"slices"
	"strings"

	"github.com/alecthomas/kong"
)

// A row measures one kind of work, and reports one line of the table or several.
type row struct {
	name string
	// set is the name that selects the row along with others. Rows of "speed" run by default.
	set string
	// order is the row's place in the table.
	order int
	// measure gives up by calling check.
	measure func(*bench)
}

var rows []row

func register(r row) { rows = append(rows, r) }

type options struct {
	Rows   []string `arg:"" optional:"" default:"speed" help:"Rows or sets to measure: ${rows}."`
	Bin    string   `type:"existingdir" default:"bin" help:"The folder that holds phax."`
	Peers  string   `type:"path" default:".tools/peers" help:"The npm prefix that holds Sandcastle and ccusage."`
	Rounds int      `default:"5" help:"How often each side is timed."`
	Shrink int      `default:"1" help:"Divide the sizes of ls and the scale rows by this, for a quick try."`
	Keep   bool     `help:"Keep the scratch folders, to profile in them."`
}

func main() {
	log.SetFlags(0)
	slices.SortStableFunc(rows, func(a, b row) int { return cmp.Compare(a.order, b.order) })
	var names []string
	for _, r := range rows {
		names = append(names, r.name, r.set)
	}
	slices.Sort(names)
	names = slices.Compact(names)

	var o options
	parsed := kong.Parse(&o, kong.Vars{"rows": strings.Join(names, ", ")})
	for _, name := range o.Rows {
		if !slices.Contains(names, name) {
			parsed.Fatalf("no row %q; there are: %s", name, strings.Join(names, ", "))
		}
	}
	if o.Rounds < 1 || o.Shrink < 1 {
		parsed.Fatalf("--rounds and --shrink must be at least 1")
	}

	fmt.Print("| Work | Measured | Target | Result |\n|---|---|---|---|\n")
	code := 0
	for _, r := range rows {
		if !slices.Contains(o.Rows, r.name) && !slices.Contains(o.Rows, r.set) {
			continue
		}
		if err := measure(r, o); err != nil {
			log.Printf("%s: %v", r.name, err)
			line(r.name, "", "", "failed")
			code = 1
		}
	}
	fmt.Printf("\nMedians of %d interleaved rounds. %s\n", o.Rounds, hardware())
	os.Exit(code)
}
