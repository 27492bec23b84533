package transcript

import (
	"bytes"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"
)

func TestDecoderReadsStreams(t *testing.T) {
	for _, tc := range []struct {
		file    string
		format  *Format
		session string
		calls   []string
		last    string
		usage   []Usage
	}{
		{
			"claude-stream-success-tools", Claude, "11111111-1111-4111-8111-111111111111",
			[]string{"Write /repo/a.txt", "Edit /repo/a.txt", "Bash ./gate.sh"}, "Done.",
			[]Usage{{"claude-sonnet-5-6", Tokens{4000, 200, 1200, 800}, 0.01212, true}},
		},
		{
			"codex-stream-success-tools", Codex, "01a2d6ba-da1d-7730-8de0-07fa2a855a50",
			[]string{"shell /bin/bash -lc 'cat README.md'", "apply_patch update /repo/README.md add /repo/hello.txt"},
			"Done.",
			[]Usage{{Tokens: Tokens{1800, 150, 1200, 0}}},
		},
		{
			"gemini-stream-success-tools", Gemini, "82ad38f1-dfca-4bf6-952e-e2a533d20a3d",
			[]string{"run_shell_command cat README.md", "write_file hello.txt", "replace README.md"}, "Done.",
			[]Usage{{Model: "gemini-2.5-pro", Tokens: Tokens{2400, 200, 1600, 0}}},
		},
		{"vibe-stream-messages", Vibe, "", []string{"bash grep -c Test a_test.go"}, "There are none.", nil},
		{"vibe-stream-entries", Vibe, "s-7", []string{"bash grep -c Test a_test.go"}, "There are none.", nil},
	} {
		t.Run(tc.file, func(t *testing.T) {
			data, err := os.ReadFile("testdata/fixtures/" + tc.file + ".jsonl")
			if err != nil {
				t.Fatal(err)
			}
			d := NewDecoder(tc.format)
			var calls []string
			var last string
			for line := range bytes.Lines(append([]byte("not JSON\n"), data...)) {
				for _, step := range d.Decode(line).Steps {
					switch step.Kind {
					case ToolCall:
						calls = append(calls, step.Tool+" "+step.Summary())
					case Assistant:
						last = step.Text
					}
				}
			}
			if !slices.Equal(calls, tc.calls) || last != tc.last || d.Session() != tc.session {
				t.Errorf("got calls %q, last message %q, session %q", calls, last, d.Session())
			}
			if diff := cmp.Diff(tc.usage, d.Usage()); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestLinesIgnoreHowWritesAreCut(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		pieces := rapid.SliceOf(rapid.StringMatching(`[ab\n]{0,6}`)).Draw(t, "pieces")
		all := strings.Join(pieces, "")
		var got, want []string
		lines := NewLines(func(l Line) {
			before, after := all[:l.Offset], all[l.Offset:]
			if !strings.HasPrefix(after, string(l.Bytes)) || l.Number != 1+strings.Count(before, "\n") {
				t.Fatalf("line %d is not at offset %d", l.Number, l.Offset)
			}
			got = append(got, string(l.Bytes))
		})
		for _, piece := range pieces {
			_, _ = lines.Write([]byte(piece))
		}
		lines.Flush()
		for line := range strings.Lines(all) {
			want = append(want, strings.TrimSuffix(line, "\n"))
		}
		if !slices.Equal(got, want) {
			t.Fatalf("got %q, want %q", got, want)
		}
	})
}

func TestLongLineCostsOnlyItself(t *testing.T) {
	var got []Line
	lines := NewLines(func(l Line) { l.Bytes = bytes.Clone(l.Bytes); got = append(got, l) })
	for range 40 {
		_, _ = lines.Write(make([]byte, 1<<20))
		if cap(lines.partial) > MaxLine {
			t.Fatalf("holding %d bytes", cap(lines.partial))
		}
	}
	_, _ = lines.Write([]byte("\nnext\n"))
	want := []Line{{TooLong: true, Number: 1}, {Bytes: []byte("next"), Number: 2, Offset: 40<<20 + 1}}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}
