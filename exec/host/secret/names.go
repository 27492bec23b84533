package secret

import (
	"strings"
	"unicode"
)

// wordsOf returns a name as _UPPER_CASE_WORDS_, however it joins them: clientSecret, client-secret or client.secret.
func wordsOf(name string) string {
	words := []byte{'_'}
	for i := range len(name) {
		c := name[i]
		if !alnum[c] {
			words = append(words, '_')
			continue
		}
		if i > 0 && unicode.IsUpper(rune(c)) && unicode.IsLower(rune(name[i-1])) {
			words = append(words, '_')
		}
		words = append(words, c)
	}
	return strings.ToUpper(string(words)) + "_"
}

// tokenLike reports whether a name says that its value is a secret.
func tokenLike(name string) bool {
	words := wordsOf(name)
	// Alone, these two name an entry of a table and the working directory.
	if words == "_KEY_" || name == "PWD" || strings.HasPrefix(words, "_GIT_CONFIG_KEY_") {
		return false
	}
	describesOne := hasAnySuffix(words, "_URL_", "_URI_", "_ENDPOINT_", "_DOMAIN_", "_HOST_", "_FILE_", "_PATH_",
		"_TYPE_", "_NAME_", "_PROVIDER_", "_METHOD_", "_ALGORITHM_", "_EMAIL_")
	return !describesOne && containsAny(words, "TOKEN_", "SECRET", "PASSWORD", "PASSWD", "PASSPHRASE", "CREDENTIAL",
		"_PASS_", "_PWD_", "_KEY_", "APIKEY", "_PAT_", "_AUTH_", "_AUTHORIZATION_", "_CUSTOM_HEADERS_")
}

// published reports whether a name says that its key is meant to be shipped to browsers.
func published(name string) bool {
	return containsAny(wordsOf(name), "_PUBLIC_", "_PUBLISHABLE_", "_SITE_KEY_")
}

// secretAddress reports whether a name says that knowing its URL is all that it takes to use it.
func secretAddress(name string) bool {
	return containsAny(wordsOf(name), "HOOK", "_DSN_", "SECRET", "_SAS_") || tokenLike(name)
}
