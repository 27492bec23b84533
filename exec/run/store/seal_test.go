package store

import (
	"bytes"
	"encoding/json"
	"os"
	"testing"

	"phax.dev/phax/eval/dag"
)

func TestSealedLinesComeBackWhole(t *testing.T) {
	s := New(t.TempDir(), t.TempDir())
	line, _ := json.Marshal(dag.Command{
		Env:  []string{`DB_PASSWORD=Qz"7\<k`, "ODD=Qz1made2up34567", "CI=1"},
		Argv: []string{"https://me:Qz-word@shop.io", sealStart + "quoted]", `\` + sealStart + "quoted]"},
	})
	sealed, err := s.seal(line)
	if err != nil {
		t.Fatal(err)
	}
	bare := replaceSeals(sealed, func([]byte) []byte { return nil })
	if bytes.Contains(bare, []byte("Qz")) || !bytes.Contains(bare, []byte("CI=1")) || !json.Valid(sealed) {
		t.Errorf("sealed as %s", sealed)
	}
	if whole, lost := s.unseal(sealed); lost || !bytes.Equal(whole, line) {
		t.Errorf("got %s, want %s", whole, line)
	}
	if err := os.WriteFile(string(s.key), []byte("another"), 0o600); err != nil {
		t.Fatal(err)
	}
	if whole, lost := s.unseal(sealed); !lost || bytes.Count(whole, []byte(Lost)) != 3 || !json.Valid(whole) {
		t.Errorf("with another key, got %s", whole)
	}
}

func TestALineWithNoSecretNeedsNoKey(t *testing.T) {
	const line = `{"env":["CI=1"],"argv":["make"]}`
	if sealed, err := New(t.TempDir(), "/missing").seal([]byte(line)); err != nil || string(sealed) != line {
		t.Errorf("got %s, %v", sealed, err)
	}
}
