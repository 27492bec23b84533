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
	// shortestAssigned is shortestValue for a value that follows its name.
	shortestAssigned = 4
)

// setting is a variable, or an entry of a file.
type setting struct {
	name, value string
	// looksSecret says that the value counts whatever its name. Settings such as
	// NODE_ENV=development share files with secrets, so not every value can.
	looksSecret bool
}

func environmentRules(env []string) []rule {
	var rules []rule
	for _, entry := range env {
		name, value, _ := strings.Cut(entry, "=")
		s := setting{name: name, value: value}
		rules = append(rules, slices.Concat(s.rules(), s.rulesAfterName())...)
	}
	return rules
}

// assignmentRules is for the VAR=x words of commands. Unlike the environment, they hold few ids that look generated.
func assignmentRules(words []string) []rule {
	var rules []rule
	for _, word := range words {
		name, value, _ := strings.Cut(word, "=")
		s := setting{name: name, value: value, looksSecret: generated(value)}
		rules = append(rules, slices.Concat(s.rules(), s.rulesAfterName())...)
	}
	return rules
}

// rules returns a rule for each form in which a secret of the setting may be printed.
func (s setting) rules() []rule {
	var rules []rule
	add := func(secret string, sure bool) {
		// A number may stand unquoted in JSON, and a key's first line is how its body is found.
		isNumber := strings.Trim(secret, digits+".-") == ""
		if len(secret) < shortestValue || isNumber || strings.HasPrefix(secret, "-----") {
			return
		}
		weak := !sure || !random(secret) || published(s.name)
		for _, form := range forms(secret) {
			rules = append(rules, rule{kind: "value of " + s.name, prefix: form, weak: weak})
		}
	}
	for _, password := range passwordsIn(s.value) {
		add(password, true)
	}
	tokens, isURL := tokensOfURL(s.value)
	if len(tokens) > 0 && secretAddress(s.name) {
		for _, token := range tokens {
			add(token, true)
		}
	}
	named := tokenLike(s.name)
	if !named && (!s.looksSecret || isURL) || isFile(s.value) {
		return rules
	}
	for line := range strings.Lines(s.value) {
		add(strings.TrimSpace(line), named)
	}
	if _, password, ok := decodeLogin(s.value); ok {
		add(password, named)
	}
	return rules
}

// rulesAfterName masks NAME=value, as a command is shown, also where the value is too short or plain to count alone.
func (s setting) rulesAfterName() []rule {
	isSwitch := slices.Contains([]string{"true", "false", "none", "null"}, strings.ToLower(s.value))
	if len(s.value) < shortestAssigned || isSwitch || !tokenLike(s.name) || isFile(s.value) ||
		strings.Contains(s.value, "\n") {
		return nil
	}
	var rules []rule
	add := func(shown, value string) {
		for _, form := range forms(value) {
			rules = append(rules, rule{
				kind: "value of " + s.name, prefix: shown + form, shown: len(shown), tail: endOfWord, weak: true,
			})
		}
	}
	add(s.name+"=", s.value)
	add(s.name+"='", strings.ReplaceAll(s.value, "'", `'\''`))
	return rules
}

func endOfWord(rest []byte) int {
	if len(rest) > 0 && alnum[rest[0]] {
		return -1
	}
	return 0
}

// passwordsIn returns the passwords of a URL or a connection string, as they are written and as they are meant.
func passwordsIn(value string) []string {
	var passwords []string
	if at := strings.LastIndexByte(value, '@'); at >= 0 {
		login := value[:at]
		_, afterScheme, isURL := strings.Cut(login, "://")
		if isURL {
			login = afterScheme
		}
		// Go's MySQL driver writes user:password@tcp(host), with no scheme.
		hasLogin := isURL && !containsAny(login, "/", " ") || containsAny(value[at:], "@tcp(", "@unix(")
		if _, password, ok := strings.Cut(login, ":"); ok && hasLogin {
			passwords = append(passwords, password)
		}
	}
	for part := range strings.FieldsFuncSeq(value, func(r rune) bool { return strings.ContainsRune("; ?&", r) }) {
		if name, password, ok := strings.Cut(part, "="); ok && tokenLike(name) {
			passwords = append(passwords, strings.Trim(password, `'"`))
		}
	}
	passwords = slices.DeleteFunc(passwords, func(p string) bool { return template(p) || isFile(p) })
	for _, written := range passwords {
		if meant, err := url.PathUnescape(written); err == nil {
			passwords = append(passwords, meant, url.QueryEscape(meant))
		}
	}
	slices.Sort(passwords)
	return slices.Compact(passwords)
}

// tokensOfURL returns the generated parts of a URL's user, path and query.
func tokensOfURL(value string) (tokens []string, isURL bool) {
	if !strings.Contains(value, "://") {
		return nil, false
	}
	address, err := url.Parse(value)
	if err != nil || address.Host == "" {
		return nil, false
	}
	parts := strings.FieldsFunc(address.User.Username()+"/"+address.RequestURI(), func(r rune) bool {
		return strings.ContainsRune("/?&=", r)
	})
	return slices.DeleteFunc(parts, func(part string) bool { return !generated(part) }), true
}

func isFile(value string) bool {
	if !filepath.IsAbs(value) {
		return false
	}
	_, err := os.Lstat(value)
	return err == nil
}

// forms returns a secret as it is and as JSON encoders write it.
func forms(secret string) []string {
	quoted, _ := json.Marshal(secret) // a string always encodes
	minimal := strings.ReplaceAll(strings.ReplaceAll(secret, `\`, `\\`), `"`, `\"`)
	return slices.Compact([]string{secret, minimal, string(quoted[1 : len(quoted)-1])})
}
