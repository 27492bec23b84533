package secret

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	longestFile = 1 << 20
	// longestSettings is the size beyond which a file is data, whose generated values are ids unless named as secrets.
	longestSettings = 64 << 10
)

// fileRules returns the rules for the secrets in files of settings.
func fileRules(files []string) []rule {
	var rules []rule
	for _, file := range files {
		text := readText(file)
		seen := map[setting]bool{}
		for _, s := range settingsOf(filepath.Base(file), text) {
			s.looksSecret = s.looksSecret && len(text) <= longestSettings
			if !seen[s] && !template(s.value) {
				seen[s] = true
				rules = append(rules, s.rules()...)
			}
		}
	}
	return rules
}

// readText returns a file as UTF-8 with \n for line ends, or "" if it is no small text file.
func readText(file string) string {
	if info, err := os.Stat(file); err != nil || !info.Mode().IsRegular() || info.Size() > longestFile {
		return ""
	}
	data, _ := os.ReadFile(file)
	data, _, _ = transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if bytes.IndexByte(data, 0) >= 0 {
		return ""
	}
	return strings.ReplaceAll(strings.ReplaceAll(string(data), "\r\n", "\n"), "\r", "\n")
}

// settingsOf reads a file by its format. One that has none, or breaks it as templates do, is read line by line.
func settingsOf(name, text string) []setting {
	name = strings.ToLower(name)
	if settings, ok := parse(name, text); ok {
		return settings
	}
	switch {
	case strings.Contains(name, "netrc"):
		return netrcSettings(text)
	case strings.Contains(name, "pgpass"):
		return pgpassSettings(text)
	}
	// Some files hold a token and nothing else, such as Rails' master.key.
	if word := strings.TrimSpace(text); credential.run([]byte(word)) == len(word) &&
		!strings.Contains(strings.TrimRight(word, "="), "=") {
		return []setting{{name: name, value: word, looksSecret: generated(word)}}
	}
	return lineSettings(text)
}

// lineSettings reads .env, INI, properties and .npmrc files, and the plain assignments of any other language.
func lineSettings(text string) []setting {
	var settings []setting
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		// In .npmrc a name starts with its registry: //host:port/path/:_authToken.
		if _, entry, ok := strings.Cut(line, ":_"); ok && strings.HasPrefix(line, "//") {
			line = "_" + entry
		}
		at := strings.IndexAny(line, "=:")
		if at < 0 || strings.HasPrefix(line[at:], "://") {
			settings = append(settings, setting{name: "an address", value: line})
			continue
		}
		names := strings.FieldsFunc(line[:at], func(r rune) bool { return r > 'z' || !dotted[r] })
		if len(names) == 0 {
			continue
		}
		for _, value := range readings(line[at+1:]) {
			// Other files than .env have paths, versions and code for values.
			looksSecret := generated(value) || line[at] == '=' && random(value)
			settings = append(settings, setting{name: names[len(names)-1], value: value, looksSecret: looksSecret})
		}
	}
	return settings
}

// readings returns what the text after a name may mean, since formats differ on comments and escapes.
func readings(text string) []string {
	text = strings.TrimSpace(strings.TrimPrefix(text, "> "))
	value := text
	if quoted, ok := inQuotes(text); ok {
		value = quoted
	} else {
		for _, comment := range []string{" #", "\t#", " ;"} {
			value, _, _ = strings.Cut(value, comment)
		}
		value = strings.TrimSpace(value)
	}
	if !strings.Contains(value, `\`) {
		return []string{value}
	}
	unescape := strings.NewReplacer(`\\`, `\`, `\n`, "\n", `\`, "")
	return slices.Compact([]string{value, unescape.Replace(value)})
}

// inQuotes returns what lies between the quote that text starts with and the one that closes it.
func inQuotes(text string) (string, bool) {
	if strings.IndexAny(text, "\"'`") != 0 {
		return "", false
	}
	for i := 1; i < len(text); i++ {
		if text[i] == '\\' && i+2 < len(text) {
			i++
		} else if text[i] == text[0] {
			return text[1:i], true
		}
	}
	return "", false
}

func netrcSettings(text string) []setting {
	var settings []setting
	previous := ""
	for rest := strings.TrimSpace(text); rest != ""; {
		length := strings.IndexAny(rest+" ", " \t\n")
		word := rest[:length]
		if quoted, ok := inQuotes(rest); ok {
			word = quoted
			length = len(quoted) + len(`""`)
		}
		if previous == "password" || previous == "login" {
			settings = append(settings, setting{name: previous, value: word, looksSecret: generated(word)})
		}
		previous = word
		rest = strings.TrimSpace(rest[length:])
	}
	return settings
}

// pgpassSettings reads lines of host:port:database:user:password.
func pgpassSettings(text string) []setting {
	var settings []setting
	for line := range strings.Lines(text) {
		if fields := strings.SplitN(line, ":", 5); len(fields) == 5 {
			for _, password := range readings(fields[4]) {
				settings = append(settings, setting{name: "password", value: password})
			}
		}
	}
	return settings
}
