package secret

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

func maskerOf(t *testing.T, name, text string) *Masker {
	t.Helper()
	file := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(file, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return New(nil, file)
}

func TestEachFormatGivesUpItsSecret(t *testing.T) {
	value := filler(18)
	utf16 := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder()
	for name, text := range map[string]string{
		"one-line.json":  `{"mode":"development","web":[{"clientSecret":"§"}]}`,
		"pairs.json":     `[{"value":"§","name":"DB_PASSWORD"}]`,
		"comments.json":  "{\n  // why\n  \"api-key\": \"§\", // \"old\"\n}",
		"docker.json":    `{"auths":{"shop.io":{"auth":"` + basic("me:"+value) + `"}}}`,
		"nested.yaml":    "mode: development\n---\nsecrets:\n  mail: § # why\n",
		"block.yml":      "token: >-\n  §\n",
		"alias.yml":      "a: &shared §\npassword: *shared\n",
		"compose.yml":    "environment:\n  - MODE=development\n  - DB_PASS=§\n",
		"template.yml":   "{{ if x }}\ndb:\n  password: '§'\n{{ end }}\n",
		"a.toml":         "mode = 'development'\n[db]\nlogin = { user = 'me', password = '''§''' }\n",
		"a.ini":          "[db]\nmode = development\npassword = § ; why\n",
		"a.properties":   "spring.datasource.password: §\n",
		"url.properties": `url=jdbc\:mysql\://db/app?user\=me&password\=§`,
		".npmrc":         "//shop.io:8443/npm/:_authToken=§\n",
		".netrc":         "machine shop.io login development\n  password \"§\"\n",
		".pgpass":        "db:5432:development:me:§\n",
		"settings.xml":   "<server><id>development</id><password>§</password></server>",
		"NuGet.config":   `<feed><add key="ClearTextPassword" value="§" /></feed>`,
		"master.key":     "§\n",
		"config.php":     "return [\n  'secret' => '§',\n];\n",
		".env.hook":      "ALERT_WEBHOOK_URL=https://chat.shop.io/hooks/§\n",
		".env.mysql":     "DB=me:§@tcp(db:3306)/app\n",
		".env.ado":       `DB="Server=db;Password=§;Encrypt=true"`,
	} {
		text = strings.ReplaceAll(text, "§", value)
		wide, _ := utf16.String(text)
		for _, saved := range []string{text, "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n"), wide} {
			m := maskerOf(t, name, saved)
			if got := m.String(value + " development"); got != Mask+" development" || len(m.Scan(value)) != 1 {
				t.Errorf("with %s as %q: got %q, and found %v", name, saved, got, m.Scan(value))
			}
		}
	}
}

func TestSettingsBesideSecretsStopNoPush(t *testing.T) {
	values := []string{"https://oauth2.googleapis.com/token", "shop-2031.firebaseapp.com", "some.setting.v2.name"}
	m := maskerOf(t, "a.json", `{"token_uri":"`+values[0]+`","authDomain":"`+values[1]+`","key":"`+values[2]+
		`","publishableKey":"`+filler(20)+`"}`)
	text := strings.Join(values, " ")
	if got, found := m.String(text), m.Scan(text+" "+filler(20)); got != text || len(found) > 0 {
		t.Errorf("got %q, and found %v", got, found)
	}
}
