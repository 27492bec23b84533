package stored

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/valyala/fastjson"
	"pgregory.net/rapid"
)

// samples returns valid texts of each format, as a release stored them.
func samples(t *testing.T) map[*Format][][]byte {
	read := func(pattern string) [][]byte {
		paths, _ := filepath.Glob(pattern)
		if len(paths) == 0 {
			t.Fatalf("there is no %s", pattern)
		}
		var texts [][]byte
		for _, path := range paths {
			text, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			texts = append(texts, text)
		}
		return texts
	}
	journals := read("../../testdata/stored/v1/runs/*/journal.jsonl")
	return map[*Format][][]byte{
		JournalEntry: slices.Collect(bytes.Lines(slices.Concat(journals...))),
		RunStatus:    read("testdata/run-status.json"),
		Record:       read("testdata/record.json"),
		Checkpoint:   read("testdata/checkpoint.json"),
	}
}

// If the screen held these back, every read would wait for CUE.
func TestWhatPhaxStoresPassesTheScreenAndCUE(t *testing.T) {
	for format, texts := range samples(t) {
		for _, text := range texts {
			if passes, verdict := format.screen().passesText(text), format.judge(text); !passes || verdict != nil {
				t.Errorf("the screen says %v, and CUE %v:\n%s", passes, verdict, text)
			}
		}
	}
}

// field is a place in a JSON text.
type field struct {
	parent *fastjson.Value
	key    string
}

func fieldsOf(v *fastjson.Value) []field {
	var fields []field
	for _, item := range v.GetArray() {
		fields = append(fields, fieldsOf(item)...)
	}
	v.GetObject().Visit(func(key []byte, child *fastjson.Value) {
		fields = append(append(fields, field{v, string(key)}), fieldsOf(child)...)
	})
	return fields
}

func TestTheScreenPassesNothingThatCUERefuses(t *testing.T) {
	values := rapid.SampledFrom([]string{
		`null`, `true`, `0`, `1`, `-7`, `2000`, `0.5`, `1.0`, `""`, `"ran"`, `"a..b"`, `"1m"`,
		`"Approved"`, `"NodeFailed"`, `[]`, `["a"]`, `[{}]`, `[null]`, `{}`, `{"a": 1}`,
	})
	for format, texts := range samples(t) {
		rapid.Check(t, func(t *rapid.T) {
			v := fastjson.MustParseBytes(texts[rapid.IntRange(0, len(texts)-1).Draw(t, "text")])
			fields := fieldsOf(v)
			at := fields[rapid.IntRange(0, len(fields)-1).Draw(t, "field")]
			change := rapid.SampledFrom([]string{"set", "delete", "add"}).Draw(t, "change")
			switch change {
			case "set":
				at.parent.Set(at.key, fastjson.MustParse(values.Draw(t, "value")))
			case "add":
				at.parent.Set("later", fastjson.MustParse(values.Draw(t, "value")))
			case "delete":
				at.parent.Del(at.key)
			}
			text := v.MarshalTo(nil)
			verdict := format.judge(text)
			if verdict != nil && format.screen().passesText(text) {
				t.Fatalf("the screen passes it, but CUE says %v:\n%s", verdict, text)
			}
			if verdict != nil && change == "add" {
				t.Fatalf("an unknown field is refused: %v:\n%s", verdict, text)
			}
		})
	}
}
