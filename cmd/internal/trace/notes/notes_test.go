package notes

import (
	"errors"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"cuelang.org/go/cue"
	"cuelang.org/go/cue/cuecontext"

	"phax.dev/phax/providers/transcript"
	"phax.dev/phax/schemas"
)

func chat(t *testing.T, name string, said ...string) *transcript.Transcript {
	t.Helper()
	data := `{"role":"user","content":"` + strings.Join(said, `"}`+"\n"+`{"role":"user","content":"`) + `"}`
	tr, err := transcript.Open(func() ([]transcript.Source, error) {
		return []transcript.Source{{Name: name, Data: []byte(data)}}, nil
	}, transcript.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return tr
}

func TestNotesFollowTheContent(t *testing.T) {
	store := Store(filepath.Join(t.TempDir(), "notes"))
	first := chat(t, "a", "start", "one", "two")
	for _, note := range []struct {
		step int
		text string
	}{{1, "draft"}, {2, "gone"}, {1, "kept"}, {2, ""}} {
		if err := store.Set(first, note.step, note.text); err != nil {
			t.Fatal(err)
		}
	}
	moved := chat(t, "moved", "start", "one", "two", "three")
	if got, err := store.Load(moved); err != nil || !maps.Equal(got, map[int]string{1: "kept"}) {
		t.Errorf("moved and grown: %v, %v", got, err)
	}
	if got, err := store.Load(chat(t, "a", "start", "other")); err != nil || len(got) > 0 {
		t.Errorf("another transcript with the same start: %v, %v", got, err)
	}
}

func TestFileMeetsItsSchema(t *testing.T) {
	store := Store(t.TempDir())
	tr := chat(t, "a", "start")
	path, _, _ := store.open(tr, tr.Part(0))
	err := store.Set(tr, 0, "a note")
	data, readErr := os.ReadFile(path)
	schema, schemaErr := schemas.Files.ReadFile("notes.cue")
	ctx := cuecontext.New()
	checked := ctx.CompileBytes(schema).LookupPath(cue.ParsePath("#Notes")).Unify(ctx.CompileBytes(data))
	if err := errors.Join(err, readErr, schemaErr, checked.Validate(cue.Concrete(true))); err != nil {
		t.Error(err)
	}
}

func TestDamagedNotesAreNotOverwritten(t *testing.T) {
	store := Store(t.TempDir())
	tr := chat(t, "a", "start")
	path, _, _ := store.open(tr, tr.Part(0))
	if err := os.WriteFile(path, []byte("{torn"), 0o600); err != nil {
		t.Fatal(err)
	}
	err := store.Set(tr, 0, "new")
	if kept, _ := os.ReadFile(path); err == nil || !strings.Contains(err.Error(), path) || string(kept) != "{torn" {
		t.Errorf("got %v, and the file holds %q", err, kept)
	}
}
