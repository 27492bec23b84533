package sandbox

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// settingsFile is a toolchain's settings, less whatever may be a login.
type settingsFile struct {
	usual string
	lines []string
	// proxies are the lines that name a proxy, which only the machine's own network leads to.
	proxies []string
	// certificates are the files of certificates that it names.
	certificates []string
	hadLogin     bool
}

type settingsPatterns struct{ xmlDropped, login, proxy, urlLogin, url, certificate *regexp.Regexp }

var patterns = sync.OnceValue(func() settingsPatterns {
	const xmlDropped = `(?s)<!--.*?-->|<servers>.*?</servers>|<proxies>.*?</proxies>|<properties>.*?</properties>`
	const loginWords = `token|secret|pass(w|phrase|\b)|pwd|pat\b|auth|credential|key|user(name)?\b|bearer|-----BEGIN`
	return settingsPatterns{
		xmlDropped:  regexp.MustCompile(xmlDropped),
		login:       regexp.MustCompile(`(?i)(` + loginWords + `)[\w.-]*["']?\s*[=: ]`),
		proxy:       regexp.MustCompile(`(?i)^\s*["']?([\w.]+[._-]|https?)?proxy(host|port)?["']?\s*[=: ]`),
		urlLogin:    regexp.MustCompile(`(://)[^/\s"']*@`),
		url:         regexp.MustCompile(`(?:https?|socks5h?)://[^\s"'<>,|\]]+`),
		certificate: regexp.MustCompile(`~?/[^\s"'=]+\.(pem|crt|cer)\b`),
	}
})

// readLines returns a file's lines, or none if it cannot be read.
func readLines(path string) []string {
	text, _ := os.ReadFile(path)
	return splitLines(string(text))
}

func splitLines(text string) []string {
	return strings.FieldsFunc(strings.TrimPrefix(text, "\uFEFF"), func(r rune) bool { return r == '\n' || r == '\r' })
}

func (l *layout) readSettings() {
	for _, usual := range l.tools.Settings {
		if lines := readLines(l.locator.locate(usual)); len(lines) > 0 {
			l.settings = append(l.settings, l.sift(usual, lines))
		}
	}
}

// sift goes line by line, which serves for all of the formats. It would rather drop a harmless line than keep a login.
func (l *layout) sift(usual string, lines []string) settingsFile {
	file := settingsFile{usual: usual}
	p := patterns()
	whole := strings.Join(lines, "\n")
	file.hadLogin = p.login.MatchString(whole) || p.urlLogin.MatchString(whole) || strings.Contains(whole, "<password>")
	if strings.HasSuffix(usual, ".xml") {
		file.lines = strings.Split(withoutURLLogins(p.xmlDropped.ReplaceAllString(whole, "")), "\n")
		return file
	}
	section := ""
	for _, entry := range entriesOf(lines) {
		if strings.HasPrefix(entry, "[") {
			section = strings.TrimSpace(entry)
		}
		switch {
		case p.proxy.MatchString(entry):
			file.proxies = append(file.proxies, entry)
		case l.keeps(entry, section):
			file.lines = append(file.lines, withoutURLLogins(entry))
			file.certificates = append(file.certificates, p.certificate.FindAllString(entry, -1)...)
		}
	}
	return file
}

// entriesOf leaves out comments, and joins each line to the value that it goes on with.
func entriesOf(lines []string) []string {
	var entries []string
	open := 0
	for _, line := range lines {
		text := strings.TrimSpace(line)
		if text == "" || text[0] == '#' || text[0] == ';' {
			continue
		}
		hasKey := strings.ContainsAny(patterns().url.ReplaceAllString(text, ""), "=:[")
		if isIndented := line[0] == ' ' || line[0] == '\t'; len(entries) > 0 && (open > 0 || isIndented && !hasKey) {
			entries[len(entries)-1] += "\n" + line
		} else {
			entries = append(entries, line)
		}
		opened := strings.Count(text, "[") + strings.Count(text, "{")
		closed := strings.Count(text, "]") + strings.Count(text, "}")
		open = max(0, open+opened-closed)
	}
	return entries
}

// keeps reports whether an entry of a section is a setting that commands may have.
func (l *layout) keeps(entry, section string) bool {
	key, _, isAssignment := strings.Cut(entry, "=")
	variable, _, _ := strings.Cut(asVariable(entry), "=")
	switch {
	case section == "[env]" && isAssignment:
		return l.passes(strings.TrimSpace(key))
	case l.isMove(variable):
		// Each sandbox says for itself where the caches are.
		return false
	}
	isSetting := strings.ContainsAny(strings.TrimSpace(entry), "=:[ ")
	return isSetting && !patterns().login.MatchString(patterns().url.ReplaceAllString(entry, ""))
}

func withoutURLLogins(text string) string {
	if !strings.Contains(text, "@") {
		return text
	}
	return patterns().urlLogin.ReplaceAllString(text, "$1")
}

// content returns the file for programs that have the machine's network, or else the relay.
func (f settingsFile) content(machinesNetwork bool) []byte {
	lines := f.lines
	// Only where there are no sections can a line be moved. Other tools take the proxy from its variables.
	if machinesNetwork && !slices.ContainsFunc(lines, func(line string) bool { return strings.HasPrefix(line, "[") }) {
		lines = slices.Concat(lines, f.proxies)
	}
	return []byte(strings.Join(lines, "\n") + "\n")
}
