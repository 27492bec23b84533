package transcript

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"
)

func lineFixtures(t *testing.T) []string {
	return slices.DeleteFunc(fixtures(t), func(path string) bool { return !strings.HasSuffix(path, ".jsonl") })
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	for name, save := range map[string]func([]byte) []byte{
		"byte-order mark": func(b []byte) []byte { return slices.Concat(utf8BOM, b) },
		"CRLF":            func(b []byte) []byte { return bytes.ReplaceAll(b, []byte("\n"), []byte("\r\n")) },
		"blank lines": func(b []byte) []byte {
			return append([]byte("\n"), bytes.ReplaceAll(b, []byte("\n"), []byte("\n\n"))...)
		},
		"no last newline": bytes.TrimSpace,
		"UTF-16": func(b []byte) []byte {
			b, _ = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().Bytes(b)
			return b
		},
		"an array": func(b []byte) []byte {
			var records []json.RawMessage
			for dec := json.NewDecoder(bytes.NewReader(b)); dec.More(); {
				records = append(records, nil)
				_ = dec.Decode(&records[len(records)-1])
			}
			if b[0] != '[' {
				b, _ = json.Marshal(records)
			}
			return b
		},
		"a space in times": func(b []byte) []byte { return bytes.ReplaceAll(b, []byte("-01T09:"), []byte("-01 09:")) },
		"indented by jq": func(b []byte) []byte {
			var out bytes.Buffer
			for dec := json.NewDecoder(bytes.NewReader(b)); dec.More(); out.WriteByte('\n') {
				var raw json.RawMessage
				_ = errors.Join(dec.Decode(&raw), json.Indent(&out, raw, "", "  "))
			}
			return out.Bytes()
		},
	} {
		for _, path := range fixtures(t) {
			if strings.HasSuffix(path, ".pb") {
				continue
			}
			data := fixture(t, path)
			saved := mustOpen(t, Source{Name: path, Data: save(data)})
			diff := cmp.Diff(dump(t, mustOpen(t, Source{Data: data})), dump(t, saved))
			if diff != "" || len(saved.Skips()) > 0 {
				t.Errorf("%s with %s skips %v and differs:\n%s", path, name, saved.Skips(), diff)
			}
		}
	}
}

func TestBadLineCostsOnlyItself(t *testing.T) {
	paths := lineFixtures(t)
	rapid.Check(t, func(t *rapid.T) {
		data := fixture(t, rapid.SampledFrom(paths).Draw(t, "file"))
		lines := slices.Collect(bytes.Lines(data))
		bad := rapid.SampledFrom([]string{
			`{"type":"user","mess`, `{"type":"user",`, "\xff\x00\x1b",
			`{"type":"from-the-future"}`, "42", "Warning: no TTY",
		}).Draw(t, "bad")
		at := rapid.IntRange(0, len(lines)).Draw(t, "at")
		if at < len(lines) {
			bad += "\n"
		}
		tr := mustOpen(t, Source{Data: bytes.Join(slices.Insert(lines, at, []byte(bad)), nil)})
		if diff := cmp.Diff(dump(t, mustOpen(t, Source{Data: data})), dump(t, tr)); diff != "" {
			t.Fatal(diff)
		}
		if skips := tr.Skips(); len(skips) != 1 || !slices.Equal(skips[0].Lines, []int{at + 1}) {
			t.Fatalf("skipped %+v", skips)
		}
	})
}

func TestHugeLines(t *testing.T) {
	huge := `{"role":"user","content":"` + strings.Repeat("x", MaxLine) + `"}`
	s := mustOpen(t, Source{Data: append([]byte(huge+"\n"), fixture(t, "claude-forks.jsonl")...)}).Summary(nil)
	if s.ToolCalls != 3 || s.SkippedLines != 1 {
		t.Errorf("after a huge line: %+v", s)
	}
	if s := mustOpen(t, Source{Data: []byte("[" + huge + "]")}).Summary(nil); s.Steps != 1 || s.SkippedLines != 0 {
		t.Errorf("a huge document on one line: %+v", s)
	}
}

func TestBadTextIsKept(t *testing.T) {
	step, err := mustOpen(t, Source{Data: []byte(`{"role":"user","content":"a` + "\xff" + `b \ud800"}`)}).Step(0)
	if err != nil || step.Text != "a\uFFFDb \\ud800" {
		t.Errorf("got %q, %v", step.Text, err)
	}
}

func TestNotATranscript(t *testing.T) {
	for content, cause := range map[string]string{
		"": "it is empty", "# Notes\n": "", `{"name":"shop"}`: "", "[1, 2]\n": "", "\x7fELF\x00\x00": "", "\n\n\n": "",
		"{\n \"messages\": [\n  oops\n ]\n}":       "at line 3",
		string(fixture(t, "vercel-v4.json")[:200]): "cut short",
	} {
		_, err := open(Options{}, Source{Data: []byte(content)})
		if !errors.Is(err, ErrNotTranscript) || !strings.Contains(err.Error(), cause) {
			t.Errorf("%q: got %v", content, err)
		}
	}
}

func TestProtobufMatchesJSON(t *testing.T) {
	message := fixture(t, "otlp-binary.pb")
	framed := append(binary.BigEndian.AppendUint32(nil, uint32(len(message))), message...)
	fromJSON := dump(t, mustOpen(t, Source{Data: fixture(t, "otlp-lines.jsonl")}))
	want := strings.Replace(fromJSON, "otlp", "otlp-protobuf", 1)
	for _, data := range [][]byte{message, slices.Concat(framed, framed)} {
		if diff := cmp.Diff(want, dump(t, mustOpen(t, Source{Data: data}))); diff != "" {
			t.Error(diff)
		}
	}
}

func TestGrowingFileEndsUpTheSame(t *testing.T) {
	paths := lineFixtures(t)
	path := filepath.Join(t.TempDir(), "live")
	rapid.Check(t, func(t *rapid.T) {
		data := fixture(t, rapid.SampledFrom(paths).Draw(t, "file"))
		cuts := slices.Sorted(slices.Values(rapid.SliceOfN(rapid.IntRange(0, len(data)), 0, 5).Draw(t, "cuts")))
		err := os.WriteFile(path, nil, 0o600)
		tr, openErr := open(Options{Growing: true}, FileSource(path))
		if err := errors.Join(err, openErr); err != nil {
			t.Fatal(err)
		}
		for _, cut := range append(cuts, len(data)) {
			err := os.WriteFile(path, data[:cut], 0o600)
			if _, refreshErr := tr.Refresh(); errors.Join(err, refreshErr) != nil {
				t.Fatal(err, refreshErr)
			}
		}
		if diff := cmp.Diff(dump(t, mustOpen(t, Source{Data: data})), dump(t, tr)); diff != "" || len(tr.Skips()) > 0 {
			t.Fatal(diff, tr.Skips())
		}
	})
}

func TestResumedCodexCallsCountOnce(t *testing.T) {
	call := func(name, input string) Source {
		lines := `{"type":"thread.started","thread_id":"t"}` + "\n" +
			`{"type":"turn.completed","usage":{"input_tokens":` + input + `}}`
		return Source{Name: name, Model: "gpt-5.5", Data: []byte(lines)}
	}
	prompt := Source{Name: "prompt", Prompt: true, Data: []byte("Go.")}
	s := mustOpen(t, prompt, call("work", "3000"), call("fix", "4000")).Summary(nil)
	if s.Steps != 1 || s.Tokens.Input != 4000 || s.Models[0].Model != "gpt-5.5" {
		t.Errorf("got %+v", s)
	}
}

func TestCostIsUnknownIfOneModelHasNoPrice(t *testing.T) {
	price := func(model string, tokens Tokens) (float64, bool) {
		return float64(tokens.Output), model == "claude-sonnet-5-6"
	}
	source := Source{Data: fixture(t, "claude-forks.jsonl")}
	if s := mustOpen(t, source).Summary(price); s.CostUSD != nil || *s.Models[1].CostUSD != 142 {
		t.Errorf("got %+v", s.Spend)
	}
	tr, err := open(Options{Slice: Slice{Before: time.Minute}}, source)
	if err != nil {
		t.Fatal(err)
	}
	if s := tr.Summary(price); s.Steps != 7 || *s.CostUSD != 100 {
		t.Errorf("the first minute: %+v", s)
	}
}

func FuzzOpen(f *testing.F) {
	for _, path := range fixtures(f) {
		if data := fixture(f, path); len(data) < 6000 {
			f.Add(data)
		}
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		tr, err := open(Options{}, Source{Data: data})
		if errors.Is(err, ErrNotTranscript) {
			return
		}
		err = errors.Join(err, tr.Each(t.Context(), func(i int, step Step) error {
			if !utf8.ValidString(step.Text + step.Tool + step.Model + step.Summary()) {
				t.Errorf("step %d is not UTF-8", i)
			}
			if pair := tr.Pair(i); pair >= 0 && tr.Pair(pair) != i {
				t.Errorf("step %d is paired with %d, which is not paired with it", i, pair)
			}
			_, err := json.Marshal(step)
			return err
		}))
		if _, jsonErr := json.Marshal(tr.Summary(noPrice)); errors.Join(err, jsonErr) != nil {
			t.Fatal(err, jsonErr)
		}
	})
}
