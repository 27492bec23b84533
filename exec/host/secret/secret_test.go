package secret

import (
	"bytes"
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// The tokens are put together here, so that this file passes other scanners.
func filler(n int) string { return strings.Repeat("aB3dE6gH9k", n)[:n] }

var tokens = map[string]string{
	"anthropic-key": "sk-ant-api03-" + filler(90),
	"openai-key":    "sk-" + filler(48),
	"github-token":  "ghp_" + filler(36),
	"aws-key":       "AKIA" + strings.ToUpper(filler(16)),
	"google-key":    "AIza" + filler(35),
	"stripe-key":    "sk_live_" + filler(24),
	"slack-token":   "xoxb-1234-" + filler(24),
	"npm-token":     "npm_" + filler(36),
}

var (
	jwt = "eyJ" + filler(20) + ".eyJ" + filler(40) + "." + filler(43)
	pem = "-----BEGIN RSA " + keyHeader + "\n" + strings.Repeat(filler(64)+"\n", 5) + "-----END RSA " + keyHeader + "\n"
)

func TestShapes(t *testing.T) {
	m := New(nil)
	for kind, token := range tokens {
		for _, before := range []string{"", "key=", `line\n`, "\x1b[1;31m", `\u001b[0m`} {
			text := before + token + " end"
			if got := m.String(text); got != before+Mask+" end" {
				t.Errorf("%q became %q", text, got)
			}
			want := []Finding{{kind, len(before), len(before) + len(token)}}
			if got := m.Scan(text); !slices.Equal(got, want) {
				t.Errorf("%q: found %v", text, got)
			}
		}
	}
}

func TestOrdinaryTextIsLeftAlone(t *testing.T) {
	m := New([]string{"MAX_TOKEN=12345678", "SSH_AUTH_SOCK=" + os.TempDir(), "API_KEY=none", "EDITOR=emacsclient29"})
	for _, text := range []string{
		"task-" + filler(40), "npm_config_cache", `{"n":12345678}`, os.TempDir(), "none", "emacsclient29",
		`if strings.HasPrefix(line, "-----BEGIN ` + keyHeader + `") { return errUnsupportedPrivateKeyFormat }`,
		"eyJ" + filler(4000),
	} {
		if got := m.String(text); got != text || len(m.Scan(text)) > 0 {
			t.Errorf("%q became %q", text, got)
		}
	}
}

func TestDoubtfulSecretsAreMaskedButStopNoPush(t *testing.T) {
	m := New([]string{"DB_PASSWORD=postgres"})
	for _, text := range []string{"postgres", jwt, "ghp_" + strings.Repeat("x", 36), "sk_test_" + filler(24)} {
		if got, found := m.String(text), m.Scan(text); got != Mask || len(found) > 0 {
			t.Errorf("%q became %q, with findings %v", text, got, found)
		}
	}
}

func TestATokenUnderAnOddNameStillStopsAPush(t *testing.T) {
	file, token := filepath.Join(t.TempDir(), ".env"), tokens["github-token"]
	if err := os.WriteFile(file, []byte("GH="+token), 0o600); err != nil {
		t.Fatal(err)
	}
	if found := New(nil, file).Scan(token); len(found) != 1 {
		t.Errorf("found %v", found)
	}
}

func TestPrivateKeys(t *testing.T) {
	quoted, _ := json.Marshal(pem)
	for _, text := range []string{pem, string(quoted), strings.ReplaceAll(pem, "\n", "\r\n    12\t+")} {
		after := filler(64)
		got := New(nil).String(text + after)
		if strings.Count(got, Mask) != 5 || !strings.HasSuffix(got, after) {
			t.Errorf("got %s", got)
		}
		if found := New(nil).Scan(text); len(found) != 1 || found[0].Kind != privateKey {
			t.Errorf("found %v", found)
		}
	}
}

func TestValuesFromFiles(t *testing.T) {
	file := filepath.Join(t.TempDir(), ".env")
	text := "\ufeffexport APP_SECRET=\"two words here\" # why\r\n" +
		"NODE_ENV=development\r\n" +
		"DSN=q8w7e6r5t4y3u2 # note\r\n" +
		"DB=postgres://me:p4ss%40word-long@db/app\r\n"
	if err := os.WriteFile(file, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	m := New(nil, file, file+".missing")
	const line = "two words here, development, q8w7e6r5t4y3u2, p4ss@word-long, postgres://me:p4ss%40word-long@db/app"
	got := m.String(line)
	if want := "[masked], development, [masked], [masked], postgres://me:[masked]@db/app"; got != want {
		t.Errorf("got %q", got)
	}
}

func TestWholeLinesPassAtOnce(t *testing.T) {
	var out strings.Builder
	w := New(nil).Writer(&out)
	_, _ = io.WriteString(w, "one\nghp_")
	if out.String() != "one\n" {
		t.Errorf("got %q", out.String())
	}
}

func TestLongLineTakesBoundedMemory(t *testing.T) {
	var out bytes.Buffer
	w := New(nil).Writer(&out).(*writer)
	const times = 2000
	_, _ = io.WriteString(w, strings.Repeat(strings.Repeat("x", 2000)+" "+tokens["anthropic-key"]+" ", times))
	_ = w.Close()
	if n := bytes.Count(out.Bytes(), []byte(" "+Mask+" ")); n != times || cap(w.text) > 4*piece {
		t.Errorf("masked %d of %d, holding %d bytes", n, times, cap(w.text))
	}
}

func TestJSONStaysValidHoweverItIsCut(t *testing.T) {
	values := []string{`n0t<a>"plain"\value\`, "001b-starts-like-an-escape", "nine-lives-9"}
	m := New([]string{"A_TOKEN=" + values[0], "B_SECRET=" + values[1], "C_KEY=" + values[2]})
	secrets := slices.Concat(values, []string{tokens["anthropic-key"], jwt, pem})
	nearMisses := []string{"ine-lives-9", "-starts-like-an-escape", keyHeader, strings.Repeat("z", 20000)}
	parts := slices.Concat(secrets, []string{"\n", `\`, `"`, "\x1b"}, nearMisses)
	rapid.Check(t, func(t *rapid.T) {
		var line []byte
		var whole []string
		for _, part := range rapid.SliceOfN(rapid.SampledFrom(parts), 1, 12).Draw(t, "parts") {
			if slices.Contains(secrets, part) {
				part = " " + part + " "
			}
			whole = append(whole, part)
		}
		line, _ = json.Marshal(map[string]any{"text": strings.Join(whole, ""), "ok": true})
		var out bytes.Buffer
		w := m.Writer(&out)
		for chunk := range slices.Chunk(line, rapid.IntRange(1, 9000).Draw(t, "chunk")) {
			_, _ = w.Write(chunk)
		}
		_ = w.Close()
		var got struct{ Text string }
		if err := json.Unmarshal(out.Bytes(), &got); err != nil {
			t.Fatalf("%v in %.300s", err, out.String())
		}
		for _, secret := range secrets {
			if strings.Contains(got.Text, " "+secret) {
				t.Fatalf("%q is not masked", secret)
			}
		}
	})
}

func TestScanPII(t *testing.T) {
	var kinds []string
	text := "ask a.b@example.org\nat 192.0.2.7, not 1.2.3.400 or 1.2.3.4.5\n" + jwt + "\n" + pem
	for _, f := range ScanPII(text) {
		kinds = append(kinds, f.Kind+" "+text[f.Start:f.Start+3])
	}
	if want := []string{"email a.b", "ipv4 192", "jwt eyJ", "private-key ---"}; !slices.Equal(kinds, want) {
		t.Errorf("got %q", kinds)
	}
}

func BenchmarkWriter(b *testing.B) {
	text, err := os.ReadFile("scanner.go")
	if err != nil {
		b.Fatal(err)
	}
	text = bytes.Repeat(text, 100)
	w := Default().Writer(io.Discard)
	b.SetBytes(int64(len(text)))
	for b.Loop() {
		_, _ = w.Write(text)
	}
}
