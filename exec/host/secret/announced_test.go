package secret

import (
	"bytes"
	encoding "encoding/base64"
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// sample is a text with a secret in the place of its §.
type sample struct{ text, secret string }

func (s sample) with(secret string) string { return strings.Replace(s.text, "§", secret, 1) }

func basic(login string) string { return encoding.StdEncoding.EncodeToString([]byte(login)) }

var sureSamples = []sample{
	{"up\thttps://bot:§@git.example/x.git (fetch)", filler(16)},
	{"redis://:§@localhost:6379/0", filler(20)},
	{"postgres://app:§@db.shop.io/app", "Winter&2031"},
	{"mongodb+srv://app:§@cluster0.mongodb.net", "a@b" + filler(12)},
	{`https:\/\/bot:§@shop.io`, filler(12)},
	{"https://§@o1.ingest.sentry.io/42", strings.Repeat("0a1b", 8)},
	{"https://§@github.com/o/r", tokens["github-token"] + ":x-oauth-basic"},
	{"> Authorization: Bearer §", filler(24)},
	{`{"authorization": "token §"}`, filler(40)},
	{"Authorization: Bearer §", jwt},
	{`header.Set("Authorization", "Bearer §")`, filler(24) + "=="},
	{"-H 'Proxy-Authorization: Basic §'", basic("bot:" + filler(14))},
	{"https://hooks.slack.com/services/§", "T01/B02/" + filler(24)},
	{"https://discord.com/api/webhooks/§?wait=true", "1234/" + filler(60)},
	{"//registry.shop.io/:_authToken=§", filler(30)},
	{"Server=db;User Id=sa;Password=§;Encrypt=true", filler(14) + "!"},
	{"AccountName=shop;AccountKey=§;", filler(86) + "=="},
	{"jdbc:postgresql://db/app?user=me&password=§&ssl=true", filler(14)},
	{"aws_secret_access_key = §", filler(40)},
	{"key: §", "SG." + filler(22) + "." + filler(43)},
	{"key: §", "dop_v1_" + strings.Repeat("0a1b", 16)},
}

var doubtfulSamples = []sample{
	{"postgres://user:§@localhost/db", "password"},
	{"postgres://app:§@db:5432/app", "hunter2024"},
	{"amqp://admin:§@mq.shop.io", "password123"},
	{"https://me:§@example.com", "Winter2031"},
	{"https://me:§@shop.io", "%25%21%2A%27%28%29%3B%3A"},
	{"Authorization: Bearer §", "YOUR_ACCESS_TOKEN"},
	{"Authorization: Bearer §", "eyJhbGciOiJIUzI1NiIsInR5cCI6IkpXVCJ9..."},
	{"Authorization: Basic §", basic("Aladdin:open sesame")},
	{"https://hooks.slack.com/services/§", "T00000000/B00000000/" + strings.Repeat("X", 24)},
	{`{"client_secret": "§"}`, filler(20)},
	{"X-Api-Key: §", filler(20)},
	{"id §", "AKIA" + "IOSFODNN7EXAMPLE"},
}

func TestAnnouncedSecrets(t *testing.T) {
	m := New(nil)
	for _, s := range slices.Concat(sureSamples, doubtfulSamples) {
		text := s.with(s.secret)
		if got := m.String(text); got != s.with(Mask) {
			t.Errorf("%q became %q", text, got)
		}
		if found := m.Scan(text); len(found) > 0 != slices.Contains(sureSamples, s) {
			t.Errorf("%q: found %v", text, found)
		}
		if found := m.Scan(s.with(Mask)); len(found) > 0 {
			t.Errorf("%q: found %v after masking", text, found)
		}
	}
}

func TestWhatOnlyNamesASecretIsLeftAlone(t *testing.T) {
	for _, text := range []string{
		"ssh://git@github.com/o/r", "https://shop.io:8443/a@b", "https://registry.npmjs.org/@scope/name",
		"postgres://u:${DB_PASSWORD}@db", "https://u:$TOKEN@shop.io", "mysql://%s:%s@%s", "https://u:***@shop.io",
		"Authorization: Bearer <token>", "Authorization: Bearer $TOKEN", "the Bearer authentication scheme",
		"Basic understanding", "authorization: see documentation", "//registry.npmjs.org/:_authToken=${NPM_TOKEN}",
		"token = base64url2hexV3decode(x)", "password: settings.databasePassword", `{"max_token":123456789012345}`,
		"cache_key: x86_64-unknown-linux-gnu", "MSG." + filler(70), "xai-" + strings.Repeat("a", 70),
	} {
		if got := New(nil).String(text); got != text {
			t.Errorf("%q became %q", text, got)
		}
	}
}

func TestAKnownValueIsMaskedWholeAfterAnAnnouncement(t *testing.T) {
	value := filler(20) + "!and-more"
	if got := New([]string{"A_TOKEN=" + value}).String("Bearer " + value); got != "Bearer "+Mask {
		t.Errorf("got %q", got)
	}
}

func TestAssignments(t *testing.T) {
	m := OfAssignments([]string{"DB_PASSWORD=it's", "MYSQL_PWD=postgres", "ODD=" + filler(16), "USE_AUTH=true", "CI=1"})
	got := m.String(`DB_PASSWORD='it'\''s' MYSQL_PWD=postgres ODD=` + filler(16) + " USE_AUTH=true CI=1 postgres")
	if want := "DB_PASSWORD='[masked]' MYSQL_PWD=[masked] ODD=[masked] USE_AUTH=true CI=1 postgres"; got != want {
		t.Errorf("got %q", got)
	}
}

func TestAStreamIsMaskedAsItsWholeTextIs(t *testing.T) {
	m := New(nil)
	parts := []string{"\n", `\`, `"`, "&", " ", "://", "@", "token=", `token:"`, "Bearer ", strings.Repeat("z ", 17000)}
	for _, s := range slices.Concat(sureSamples, doubtfulSamples) {
		parts = append(parts, s.with(s.secret))
	}
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOfN(rapid.SampledFrom(parts), 1, 20).Draw(t, "parts"), "")
		line, _ := json.Marshal([]string{text, text})
		var out bytes.Buffer
		w := m.Writer(&out)
		for chunk := range slices.Chunk(line, rapid.IntRange(1, 9000).Draw(t, "chunk")) {
			_, _ = w.Write(chunk)
		}
		_ = w.Close()
		whole := m.Replace(line, func([]byte) []byte { return []byte(Mask) })
		if !bytes.Equal(out.Bytes(), whole) || !json.Valid(whole) {
			t.Fatalf("the stream gave %.300s, and the whole text %.300s", out.Bytes(), whole)
		}
	})
}
