package git

import (
	"fmt"
	"net/url"
	"path"
	"slices"
	"strings"
)

// Globs over the keys of the settings that shape what git shows and commits, and that hold no login.
var (
	personalKeys = []string{"user.name", "user.email", "init.defaultbranch"}
	privateKeys  = []string{
		"core.autocrlf", "core.eol", "core.ignorecase", "core.symlinks", "core.precomposeunicode", "core.whitespace",
		"extensions.objectformat", "remote.*.url", "remote.*.fetch", "branch.*.remote", "branch.*.merge",
		"filter.*", "merge.*.driver", "diff.*.textconv",
	}
)

// Personal returns a ~/.gitconfig with the user's name and nothing that is secret, for tests that make repositories.
func (c Config) Personal() []byte { return c.only(personalKeys).text() }

func (c Config) forPrivate() []byte {
	own := Config{
		{"core.repositoryformatversion", "1"}, {"core.filemode", "true"}, {"core.bare", "false"},
		// Upkeep would copy every borrowed object.
		{"gc.auto", "0"}, {"maintenance.auto", "false"},
	}
	return slices.Concat(own, c.only(personalKeys), c.only(privateKeys)).text()
}

func (c Config) only(globs []string) Config {
	var kept Config
	for _, s := range c {
		// A branch's name may hold the slash at which a star stops.
		key := strings.ReplaceAll(s.Key, "/", "_")
		if slices.ContainsFunc(globs, func(glob string) bool { matches, _ := path.Match(glob, key); return matches }) {
			kept = append(kept, Setting{s.Key, withoutLogin(s.Value)})
		}
	}
	return kept
}

// withoutLogin returns a value that is a URL less any name, password and query.
func withoutLogin(value string) string {
	u, err := url.Parse(value)
	switch {
	case !strings.Contains(value, "://"):
		return value
	case err != nil:
		return ""
	case u.Scheme == "ssh" && u.User != nil:
		u.User = url.User(u.User.Username())
	default:
		u.User = nil
	}
	u.RawQuery = ""
	return u.String()
}

// text returns the settings as a config file.
func (c Config) text() []byte {
	quote := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`).Replace
	var text []byte
	for _, s := range c {
		first, last := strings.IndexByte(s.Key, '.'), strings.LastIndexByte(s.Key, '.')
		section := s.Key[:first]
		if first < last {
			section += ` "` + quote(s.Key[first+1:last]) + `"`
		}
		text = fmt.Appendf(text, "[%s]\n\t%s = \"%s\"\n", section, s.Key[last+1:], quote(s.Value))
	}
	return text
}
