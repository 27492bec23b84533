package transcript

import (
	"context"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

var update = flag.Bool("update", false, "rewrite golden files")

// fixtures lists every transcript under testdata/fixtures.
func fixtures(t testing.TB) (paths []string) {
	err := filepath.WalkDir("testdata/fixtures", func(path string, d fs.DirEntry, err error) error {
		if err == nil && !d.IsDir() && d.Name() != "meta.json" {
			paths = append(paths, path)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return paths
}

func open(options Options, sources ...Source) (*Transcript, error) {
	return Open(func() ([]Source, error) { return sources, nil }, options)
}

type fataler interface {
	Helper()
	Fatal(...any)
}

func mustOpen(t fataler, sources ...Source) *Transcript {
	t.Helper()
	tr, err := open(Options{}, sources...)
	if err != nil {
		t.Fatal(err)
	}
	return tr
}

func fixture(t fataler, name string) []byte {
	data, err := os.ReadFile(filepath.Join("testdata/fixtures", strings.TrimPrefix(name, "testdata/fixtures/")))
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func noPrice(string, Tokens) (float64, bool) { return 0, false }

// dump writes out all that a transcript says, but for its skipped lines.
func dump(t fataler, tr *Transcript) string {
	t.Helper()
	var b strings.Builder
	s := tr.Summary(noPrice)
	fmt.Fprintf(&b, "%s, session %q: %d calls, %d results, %d errors\n",
		s.Format, s.Session, s.ToolCalls, s.ToolResults, s.Errors())
	for _, m := range s.Models {
		fmt.Fprintf(&b, "model %q", m.Model)
		if m.Tokens.Known {
			fmt.Fprintf(&b, " %+v", m.Tokens.Tokens)
		}
		if m.CostUSD != nil {
			fmt.Fprintf(&b, " $%v", *m.CostUSD)
		}
		b.WriteByte('\n')
	}
	err := tr.Each(context.Background(), func(i int, step Step) error {
		fmt.Fprintf(&b, "%d %s", i, step.Kind)
		for _, mark := range []struct {
			set  bool
			text string
		}{
			{!step.Time.IsZero(), step.Time.Format("15:04:05")},
			{step.Tool != "", step.Tool},
			{tr.Pair(i) >= 0, fmt.Sprint("pair=", tr.Pair(i))},
			{step.Agent != "", "agent=" + step.Agent},
			{step.Error, "ERROR"},
			{step.Fork, "FORK"},
		} {
			if mark.set {
				b.WriteString(" " + mark.text)
			}
		}
		_, err := fmt.Fprintf(&b, " %#.100q\n", step.Text)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return b.String()
}

func TestFixtures(t *testing.T) {
	covered := map[string]bool{}
	for _, path := range fixtures(t) {
		name, _, _ := strings.Cut(strings.TrimPrefix(path, "testdata/fixtures/"), "/")
		t.Run(name, func(t *testing.T) {
			tr := mustOpen(t, FileSource(path))
			covered[tr.Summary(nil).Format] = true
			if skips := tr.Skips(); len(skips) > 0 {
				t.Errorf("skipped %+v", skips)
			}
			got := dump(t, tr)
			golden := filepath.Join("testdata/golden", name+".txt")
			if *update {
				if err := os.WriteFile(golden, []byte(got), 0o644); err != nil {
					t.Fatal(err)
				}
			}
			want, _ := os.ReadFile(golden)
			if diff := cmp.Diff(string(want), got); diff != "" {
				t.Errorf("%s differs; if the new text is right, run with -update:\n%s", golden, diff)
			}
		})
	}
	for _, format := range append(formats, otlpProtobuf) {
		if !covered[format.Name] && !strings.Contains(flag.Lookup("test.run").Value.String(), "/") {
			t.Errorf("no fixture is of the format %s", format.Name)
		}
	}
}
