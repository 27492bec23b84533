package secret

import (
	"slices"
	"strings"
)

// random reports whether a value is unlikely to occur by chance.
func random(value string) bool {
	return len(value) >= 12 && !strings.Contains(value, " ") && mixed(value) || generated(value)
}

// mixed reports whether a value has both letters and digits.
func mixed(value string) bool {
	return strings.ContainsAny(value, digits) && strings.ContainsAny(value, upper+lower)
}

// generated reports whether a value looks drawn by a machine, which is more than random asks:
// names such as x86_64-linux-gnu or getUser2 do not.
func generated(value string) bool {
	if len(value) < 12 || strings.Contains(value, " ") {
		return false
	}
	for word := range strings.FieldsFuncSeq(value, func(r rune) bool { return r > 'z' || !alnum[r] }) {
		if jumbled(word) {
			return true
		}
	}
	return false
}

// jumbled reports whether a run of letters and digits switches between digits, or to capitals, more than a name does.
func jumbled(word string) bool {
	var digitSwitches, humps int
	for i := 1; i < len(word); i++ {
		before, at := word[i-1], word[i]
		switch {
		case (before <= '9') != (at <= '9'):
			digitSwitches++
		case before >= 'a' && at < 'a':
			humps++
		}
	}
	return len(word) >= 8 && digitSwitches >= 3 || len(word) >= 16 && 3*(digitSwitches+humps) >= len(word)
}

// placeholder reports whether a token is made up, like the ones in manuals and tests.
func placeholder(token string) bool {
	return containsAny(strings.ToLower(token),
		"xxxxxx", "your-", "your_", "placeholder", "changeme", "change-me", "change_me", "example", "redacted",
		// The published key of Azure's storage emulator, and the subject 1234567890 of every sample JWT.
		"eby8vdm02xnocqflquwj", "eyjzdwiioiixmjm0nty3odkw",
	)
}

// chosenPassword reports whether a password is one that a person might really use, and not one from a manual.
func chosenPassword(password string) bool {
	return len(password) >= shortestValue && mixed(password) && !containsAny(strings.ToLower(password),
		"pass", "p4ss", "p@ss", "pwd", "secret", "s3cr", "test", "sample", "token", "user", "admin", "abc123")
}

// template reports whether a value stands for one that is filled in later.
func template(value string) bool {
	isVariable := strings.HasPrefix(value, "$") && !generated(value)
	return isVariable || len(value) == 2 && value[0] == '%' || strings.Trim(value, "*.") == "" ||
		containsAny(value, "${", "$(", "{{", "#{", "<%", "%(", Mask)
}

func containsAny(text string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}

func hasAnySuffix(text string, suffixes ...string) bool {
	return slices.ContainsFunc(suffixes, func(suffix string) bool { return strings.HasSuffix(text, suffix) })
}
