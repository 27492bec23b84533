package artifact

import (
	"encoding/json"
	"strings"
	"testing"
)

// A change of status keeps the hash, and going back gives a file that says the same.
func TestStatusChanges(t *testing.T) {
	for _, test := range []struct{ name, text string }{
		{"a.md", "# A\n"},
		{"a.md", "---\n---\n# A\n"},
		{"a.md", "---\nStatus: draft # why\napproved:\n  date: x\n\n# note\nowner: me\n---\n# A\n"},
		{"a.cue", "name: \"a\""},
		{"a.cue", "// Note.\nname: \"a\"\nstatus: \"Draft\" // why\nphases: {}\n"},
		{"a.cue", "name: \"a\", status: \"Draft\", phases: {}\n"},
		{"a.json", "{\n  \"name\": \"a\",\n  \"status\": \"Draft\"\n}\n"},
		{"a.json", `{"name":"a","approved":{"hash":"x"}}`},
		{"a.json", `{"name":"a"}`},
	} {
		f, err := parse(test.name, test.text)
		if err != nil {
			t.Fatal(err)
		}
		hash := f.Hash()
		for _, step := range []struct {
			status Status
			record Approval
		}{{Approved, Approval{"1", "2", "3"}}, {Stale, Approval{"1", "", "4"}}, {Draft, Approval{}}} {
			f, err = f.With(step.status, step.record)
			if err != nil {
				t.Fatalf("%q: %v", test.text, err)
			}
			isBrokenJSON := test.name == "a.json" && !json.Valid([]byte(f.text))
			if f.Status != step.status || f.Approval != step.record || f.Hash() != hash || isBrokenJSON {
				t.Errorf("%q became %q", test.text, f.text)
			}
			keeps := func(word string) bool { return strings.Count(f.text, word) == strings.Count(test.text, word) }
			if !keeps("why") || !keeps("ote") {
				t.Errorf("%q lost a comment: %q", test.text, f.text)
			}
		}
	}
}

func TestLineEndsAreKept(t *testing.T) {
	f, err := parse("a.md", "# A\n")
	if err == nil {
		f, err = f.With(Draft, Approval{})
	}
	if err != nil {
		t.Fatal(err)
	}
	if got := string(f.Bytes([]byte("\ufeff# A\r\n"))); got != "\ufeff---\r\nstatus: Draft\r\n---\r\n\r\n# A\r\n" {
		t.Errorf("saved as %q", got)
	}
}

func TestOnlyTheStatusChanges(t *testing.T) {
	for path, saved := range map[string]string{
		"/comment.cue": "\ufeffname:   \"x\"\r\nstatus: \"Draft\" // why\r\n// next\r\n",
		"/mixed.md":    "---\r\nstatus: Draft\r\n---\r\n\r\n# T\n\ntext\r\ntext\n",
	} {
		file, err := parse(path, strings.NewReplacer("\ufeff", "", "\r", "").Replace(saved))
		if err == nil {
			file, err = file.With(Abandoned, Approval{})
		}
		if err != nil {
			t.Fatal(err)
		}
		if got := string(file.Bytes([]byte(saved))); got != strings.Replace(saved, "Draft", "Abandoned", 1) {
			t.Errorf("%s: %q", path, got)
		}
	}
}
