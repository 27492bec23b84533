package secret

import (
	"bytes"
	encoding "encoding/base64"
	"net/url"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// No class holds a quote or a backslash, so that masking leaves JSON valid.
var (
	credential = newClass(upper + lower + digits + "-_.~+/=")
	loginPart  = newClass(upper + lower + digits + "-_.~+=%!$&*^:;@|()")
	hookPath   = newClass(upper + lower + digits + "-_/@:")
	namedValue = newClass(upper + lower + digits + "-_.~+/=%!@#$^*")
	separator  = newClass(" \t\"'\\:=>")
)

// announcedRules knows the secrets that have no shape of their own, by what stands before them.
func announcedRules() []rule {
	var rules []rule
	add := func(kind string, weak bool, locate func([]byte) span, prefixes ...string) {
		for _, prefix := range prefixes {
			rules = append(rules, rule{kind: kind, prefix: prefix, locate: locate, weak: weak})
		}
	}
	add("url-login", false, urlLogin, "://", `:\/\/`)
	add("authorization", false, authorization, spellings("authorization")...)
	add("bearer-token", false, bearerToken, spellings("bearer ")...)
	add("basic-login", false, basicLogin, spellings("basic ")...)
	add("webhook-url", false, webhookPath,
		"hooks.slack.com/services/", "hooks.slack.com/workflows/", "hooks.slack.com/triggers/",
		"discord.com/api/webhooks/", "discordapp.com/api/webhooks/", "webhook.office.com/webhookb2/",
		"outlook.office.com/webhook/", "hooks.zapier.com/hooks/catch/", "api.telegram.org/bot", "/bot/v2/hook/")
	add("npm-token", false, assigned, ":_authToken", ":_password", ":_auth", "npmAuthToken")
	add("aws-secret", false, assigned, "aws_secret_access_key", "AWS_SECRET_ACCESS_KEY")
	add("connection-string", false, assigned,
		"AccountKey", "SharedAccessKey", ";Password", ";password", ";Pwd", ";PWD", "?password", "&password")
	// Fixtures are full of generated values under these names.
	for _, name := range []string{"password", "passwd", "secret", "token", "_key", "-key", "apikey"} {
		add("named-secret", true, assigned, spellings(name)...)
	}
	add("named-secret", true, assigned, "apiKey", "ApiKey", "-Key", "secretKey", "SecretKey", "AccessKey")
	add("signed-url", true, assigned, "&sig", "?sig", "X-Amz-Signature", "X-Goog-Signature")
	return rules
}

// spellings returns a word in lower case, in upper case and with a capital.
func spellings(word string) []string {
	return slices.Compact([]string{strings.ToUpper(word), word, strings.ToUpper(word[:1]) + word[1:]})
}

// urlLogin finds the password in user:password@host, or the whole login if it starts with a token.
func urlLogin(rest []byte) span {
	const longestLogin = 2 << 10
	authority := rest[:loginRun(rest[:min(len(rest), longestLogin)])]
	end := bytes.LastIndexByte(authority, '@')
	if end < 0 {
		return span{}
	}
	user, password, _ := strings.Cut(string(authority[:end]), ":")
	if len(user) >= 16 && generated(user) {
		return span{end: end}
	}
	if template(password) {
		return span{}
	}
	host, _, _ := strings.Cut(string(authority[end+1:]), ":")
	if meant, err := url.PathUnescape(password); err == nil {
		password = meant
	}
	sure := generated(password) || chosenPassword(password) && publicHost(host)
	return span{start: len(user) + 1, end: end, weak: !sure}
}

// loginRun is loginPart.run that also takes in the escapes which JSON encoders write for & and the like.
func loginRun(text []byte) int {
	const escape = len(`\u0026`)
	n := loginPart.run(text)
	for len(text) >= n+escape && bytes.HasPrefix(text[n:], []byte(`\u0026`)) {
		n += escape + loginPart.run(text[n+escape:])
	}
	return n
}

// publicHost reports whether a host is neither this machine, a container's name, nor one that manuals use.
func publicHost(host string) bool {
	host = strings.ToLower(host)
	return strings.Contains(host, ".") && !containsAny(host, "example", "localhost", "127.0.0.", "0.0.0.0") &&
		!hasAnySuffix(host, ".test", ".invalid", ".local", ".docker.internal", "host.com", "domain.com")
}

// valueStart returns where a value starts after its name, past the quotes and the = or : between them, or -1.
func valueStart(rest []byte) int {
	const longestSeparator = 16
	n := separator.run(rest[:min(len(rest), longestSeparator)])
	// After a backslash comes the rest of an escape such as \n, and no value.
	if !bytes.ContainsAny(rest[:n], ":=") || rest[n-1] == '\\' {
		return -1
	}
	return n
}

// assigned finds a generated value after a name.
func assigned(rest []byte) span {
	start := valueStart(rest)
	if start < 0 {
		return span{}
	}
	end := start + namedValue.run(rest[start:])
	value := string(rest[start:end])
	if !generated(value) || template(value) || bytes.HasPrefix(rest[end:], []byte("(")) {
		return span{}
	}
	return span{start: start, end: end}
}

// authorization finds the credential of a header, whatever it looks like if a scheme announces it.
func authorization(rest []byte) span {
	start := valueStart(rest)
	if start < 0 {
		return span{}
	}
	afterScheme := start + alnum.run(rest[start:])
	scheme := strings.ToLower(string(rest[start:afterScheme]))
	known := slices.Contains([]string{"bearer", "basic", "token", "bot", "apikey", "key", "ssws"}, scheme)
	if !known || !bytes.HasPrefix(rest[afterScheme:], []byte(" ")) {
		return assigned(rest)
	}
	start = afterScheme + 1
	length := credential.run(rest[start:])
	if length < shortestValue {
		return span{}
	}
	at := bearerToken(rest[start:])
	if login := basicLogin(rest[start:]); login.end > 0 {
		at = login
	}
	return span{start: start, end: start + length, weak: at.end == 0 || at.weak}
}

func bearerToken(rest []byte) span {
	token := string(rest[:credential.run(rest)])
	if !random(token) {
		return span{}
	}
	// Manuals cut a token short, or show only the first part of a JWT.
	partial := strings.HasSuffix(token, "..") || strings.HasPrefix(token, "eyJ") && jwtTail(rest[len("eyJ"):]) < 0
	return span{end: len(token), weak: partial || len(token) < 16 || !generated(token)}
}

func basicLogin(rest []byte) span {
	n := base64.run(rest)
	user, password, ok := decodeLogin(string(rest[:n]))
	if !ok {
		return span{}
	}
	return span{end: n, weak: !generated(user) && !generated(password) && !chosenPassword(password)}
}

// decodeLogin reads user:password in base64.
func decodeLogin(encoded string) (user, password string, ok bool) {
	login, err := encoding.RawStdEncoding.DecodeString(strings.TrimRight(encoded, "="))
	isText := err == nil && utf8.Valid(login) && !bytes.ContainsFunc(login, unicode.IsControl)
	if !isText || len(encoded) < shortestValue {
		return "", "", false
	}
	user, password, ok = strings.Cut(string(login), ":")
	// The first part of a JWT is JSON, which has a colon too.
	return user, password, ok && !strings.HasPrefix(user, "{")
}

func webhookPath(rest []byte) span {
	path := string(rest[:hookPath.run(rest)])
	if !random(path) {
		return span{}
	}
	return span{end: len(path), weak: !generated(path)}
}
