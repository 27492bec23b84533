package secret

import (
	"encoding/json"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

const (
	// A shorter value would mask ordinary text.
	shortestValue = 8
	longestFile   = 1 << 20
)

// valueRules returns a rule for each form in which a secret of env or files may be printed.
func valueRules(env, files []string) []rule {
	var rules []rule
	add := func(name, value string, inFile bool) {
		for _, secret := range secretsOf(name, value, inFile) {
			weak := !tokenLike(name) && secret == value || !random(secret)
			for _, form := range forms(secret) {
				rules = append(rules, rule{kind: "value of " + name, prefix: form, weak: weak})
			}
		}
	}
	for _, entry := range env {
		name, value, _ := strings.Cut(entry, "=")
		add(name, value, false)
	}
	for _, file := range files {
		if info, err := os.Stat(file); err != nil || !info.Mode().IsRegular() || info.Size() > longestFile {
			continue
		}
		text, _ := os.ReadFile(file)
		for line := range strings.Lines(strings.TrimPrefix(string(text), "\ufeff")) {
			if name, value, ok := entry(line); ok {
				add(name, value, true)
			}
		}
	}
	return rules
}

// entry reads a line of a .env file.
func entry(line string) (name, value string, ok bool) {
	name, value, ok = strings.Cut(strings.TrimPrefix(strings.TrimSpace(line), "export "), "=")
	name, value = strings.TrimSpace(name), strings.TrimSpace(value)
	if strings.IndexAny(value, "\"'`") == 0 {
		if end := strings.LastIndex(value, value[:1]); end > 0 {
			return name, value[1:end], ok
		}
	}
	value, _, _ = strings.Cut(value, " #")
	return name, strings.TrimSpace(value), ok
}

// secretsOf returns what is secret in a variable. Settings such as NODE_ENV=development
// share files with secrets, so there a value counts if its name or its look says so.
func secretsOf(name, value string, inFile bool) []string {
	var secrets []string
	address, err := url.Parse(value)
	isURL := err == nil && address.Host != ""
	if isURL {
		if password, ok := address.User.Password(); ok {
			secrets = append(secrets, password, url.QueryEscape(password))
		}
	}
	if tokenLike(name) && !isFile(value) || inFile && !isURL && random(value) && !isFile(value) {
		for line := range strings.Lines(value) {
			secrets = append(secrets, strings.TrimSpace(line))
		}
	}
	return slices.DeleteFunc(secrets, func(s string) bool {
		// A number may stand unquoted in JSON, and a key's first line is how its body is found.
		return len(s) < shortestValue || strings.Trim(s, digits+".-") == "" || strings.HasPrefix(s, "-----")
	})
}

func tokenLike(name string) bool {
	name = strings.ToUpper(name) + "_"
	return slices.ContainsFunc([]string{
		"TOKEN_", "SECRET", "PASSWORD", "PASSWD", "PASSPHRASE", "CREDENTIAL", "_PASS_",
		"_KEY_", "APIKEY", "API_KEY", "_PAT_", "_AUTH_", "_CUSTOM_HEADERS_",
	}, func(part string) bool { return strings.Contains(name, part) }) && !strings.HasPrefix(name, "GIT_CONFIG_KEY_")
}

func isFile(value string) bool {
	if !filepath.IsAbs(value) {
		return false
	}
	_, err := os.Lstat(value)
	return err == nil
}

// random reports whether a value is unlikely to occur by chance.
func random(value string) bool {
	return len(value) >= 12 && !strings.Contains(value, " ") &&
		strings.ContainsAny(value, digits) && strings.ContainsAny(value, upper+lower)
}

// forms returns a secret as it is and as JSON encoders write it.
func forms(secret string) []string {
	quoted, _ := json.Marshal(secret) // a string always encodes
	minimal := strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(secret)
	return slices.Compact([]string{secret, minimal, string(quoted[1 : len(quoted)-1])})
}
