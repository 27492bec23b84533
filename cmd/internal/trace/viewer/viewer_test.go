package viewer

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"
	"pgregory.net/rapid"

	"phax.dev/phax/cmd/internal/trace/library"
	"phax.dev/phax/cmd/internal/trace/notes"
	"phax.dev/phax/cmd/internal/trace/show"
)

const fixtures = "../../../../providers/transcript/testdata/fixtures/"

func open(t *testing.T, path string) show.Document {
	t.Helper()
	doc, err := library.Library{Notes: notes.Store(t.TempDir())}.File(path, library.Options{Live: true})
	if err != nil {
		t.Fatal(err)
	}
	return doc
}

func write(t *testing.T, path, content string) string {
	t.Helper()
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// press types keys, with ⏎ for Enter, ⎋ for Escape and ⇥ for Tab, and lets searches finish.
func press(m tea.Model, keys string) tea.Model {
	for _, r := range keys {
		key := tea.KeyPressMsg{Code: r, Text: string(r)}
		if code, special := map[rune]rune{'⏎': tea.KeyEnter, '⎋': tea.KeyEscape, '⇥': tea.KeyTab}[r]; special {
			key = tea.KeyPressMsg{Code: code}
		}
		var cmd tea.Cmd
		for m, cmd = m.Update(key); cmd != nil && cmd() == (scanMsg{}); {
			m, cmd = m.Update(scanMsg{})
		}
		m.View()
	}
	return m
}

func sized[M tea.Model](m M) M {
	m.Update(tea.WindowSizeMsg{Width: 80, Height: 24})
	return m
}

func shown(m tea.Model) string { return ansi.Strip(m.View().Content) }

func TestKeys(t *testing.T) {
	for _, tc := range []struct {
		keys  string
		step  int
		shows string
	}{
		{"3j", 4, "command: go test ./..."},
		{"Gk", 16, "16/17"},
		{"12G", 12, "sub-agent a7"},
		{"dd", 17, "whole cents"},
		{":9⏎", 9, "starts a fork"},
		{":@2m12s⏎", 11, "Find the callers"},
		{":soon⏎", 1, "such as @1h30m"},
		{"/CENTS⏎nnN", 9, "4 steps"},
		{"G/round⏎", 2, "float rounding"},
		{"/nowhere⏎", 1, "No step matches"},
		{"fbash⏎j", 6, "filter bash: 2 steps"},
		{"fbash⏎j⎋k", 5, "func Total"},
		{"fis:user⏎3G", 3, "file_path: /shop/cart.go"},
		{"e", 6, "--- FAIL"},
		{"ep", 4, "after 14.0s"},
		{"5jmxG'x", 6, ""},
		{"b⏎", 9, ""},
		{"jawhy?⏎GA⏎", 2, "✎ why?"},
		{"s", 1, "1 fork, 1 sub-agent"},
		{"h", 1, "▁"},
		{"7G⇥", 7, "Conversation"},
		{"?", 1, "list the forks"},
	} {
		m := sized(newModel(open(t, fixtures+"claude-forks.jsonl"), Options{}))
		press(m, tc.keys)
		if m.current()+1 != tc.step || !strings.Contains(shown(m), tc.shows) {
			t.Errorf("%s: on step %d, want %d with %q:\n%s", tc.keys, m.current()+1, tc.step, tc.shows, shown(m))
		}
	}
}

func TestLiveFollowsOnlyFromTheEnd(t *testing.T) {
	const line = `{"role":"user","content":"hi"}` + "\n"
	path := write(t, filepath.Join(t.TempDir(), "live"), "")
	m := sized(newModel(open(t, path), Options{Live: true}))
	grow := func(content string) int {
		write(t, path, content)
		m.Update(pollMsg{m})
		m.View()
		return m.current() + 1
	}
	if !strings.Contains(shown(m), "Waiting") || grow(line+line+line[:9]) != 2 || grow(line+line+line) != 3 {
		t.Fatalf("did not follow:\n%s", shown(m))
	}
	press(m, "k")
	if grow(strings.Repeat(line, 5)) != 2 {
		t.Errorf("left the step that the user is on:\n%s", shown(m))
	}
	press(m, "fhi⏎")
	if grow(line) != 1 {
		t.Errorf("after the file was cut:\n%s", shown(m))
	}
}

func TestEveryScreenFitsAndIsOnlyText(t *testing.T) {
	const codes = `\u001b]52;c;aGk=\u0007\u001b[2J\u009b1m\r\u202e 漢字\t`
	messages := `{"model":"CODES","messages":[{"role":"user","content":"CODES"},` +
		`{"role":"assistant","tool_calls":[{"function":{"name":"CODES","arguments":{"CODES":"CODES"}}}]},` +
		`{"role":"tool","content":"CODES"}]}`
	hostile := write(t, filepath.Join(t.TempDir(), "\x1b[2J"), strings.ReplaceAll(messages, "CODES", codes))
	empty := write(t, filepath.Join(t.TempDir(), "empty"), "")
	docs := []show.Document{open(t, hostile), open(t, fixtures+"claude-forks.jsonl"), open(t, empty)}
	colour := regexp.MustCompile("\x1b\\[[0-9;]*m")
	rapid.Check(t, func(t *rapid.T) {
		pick := func() show.Document { return docs[rapid.IntRange(0, 2).Draw(t, "document")] }
		list := &picker{}
		list.set(List{
			Title: hostile,
			Rows:  [][]string{{"PATH"}, {hostile}},
			Open:  func(int) (show.Document, error) { return pick(), nil },
		})
		screens := []tea.Model{newModel(pick(), Options{}), newDiff(pick(), pick()), list}
		m := screens[rapid.IntRange(0, 2).Draw(t, "screen")]
		size := tea.WindowSizeMsg{
			Width:  rapid.IntRange(0, 160).Draw(t, "width"),
			Height: rapid.IntRange(1, 30).Draw(t, "height"),
		}
		m.Update(size)
		m = press(m, rapid.StringOfN(rapid.RuneFrom([]rune("jkGJ2nNepbAhsf/:'?⏎⎋⇥")), 0, 10, -1).Draw(t, "keys"))
		lines := strings.Split(colour.ReplaceAllString(m.View().Content, ""), "\n")
		if len(lines) != size.Height || slices.ContainsFunc(lines, func(line string) bool {
			return ansi.StringWidth(line) != size.Width || strings.ContainsAny(line, "\x1b\a\r\t\u009b\u202e")
		}) {
			t.Fatalf("%q", lines)
		}
	})
}

func TestDiffFindsTheNextDifference(t *testing.T) {
	d := sized(newDiff(open(t, fixtures+"claude-session.jsonl"), open(t, fixtures+"claude-stream-success-tools.jsonl")))
	press(d, "n")
	if d.rows[d.cursor.at] != (pair{9, -1}) || strings.Count(shown(d), " = ") != 8 {
		t.Errorf("on row %v:\n%s", d.rows[d.cursor.at], shown(d))
	}
}

// checkAlignment fails unless rows list each of a and b once and in order, and returns the matches.
func checkAlignment(t rapid.TB, a, b []int, rows []pair) (matches int) {
	var next pair
	for _, row := range rows {
		for side, at := range row {
			if at >= 0 && at != next[side] {
				t.Fatalf("%v is out of order", row)
			}
			next[side] = max(next[side], at+1)
		}
		if row[0] >= 0 && row[1] >= 0 {
			matches++
			if a[row[0]] != b[row[1]] {
				t.Fatalf("%v is no match", row)
			}
		}
	}
	if next != (pair{len(a), len(b)}) {
		t.Fatalf("ends at %v", next)
	}
	return matches
}

func TestAlignIsLongest(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		a, b := rapid.SliceOf(rapid.IntRange(0, 3)).Draw(t, "a"), rapid.SliceOf(rapid.IntRange(0, 3)).Draw(t, "b")
		longest := make([]int, len(b)+1)
		for _, x := range a {
			before := slices.Clone(longest)
			for j, y := range b {
				longest[j+1] = max(longest[j], before[j+1])
				if x == y {
					longest[j+1] = before[j] + 1
				}
			}
		}
		if got := checkAlignment(t, a, b, align(a, b)); got != longest[len(b)] {
			t.Fatalf("%d matches, want %d", got, longest[len(b)])
		}
	})
}

func TestAlignLongListsWithLittleInCommon(t *testing.T) {
	a, b := make([]int, 20_000), make([]int, 20_000)
	for i := range a {
		a[i], b[i] = i%2, i%2*2
	}
	if got := checkAlignment(t, a, b, align(a, b)); got != len(a)/2 {
		t.Errorf("%d matches", got)
	}
}
