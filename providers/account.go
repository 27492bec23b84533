package providers

import "path/filepath"

// Account is the login that pays for a call. It prints as its description.
type Account struct {
	Kind AccountKind
	// Description names it in a few words, such as "the key in CODEX_API_KEY".
	Description string
}

func (a Account) String() string { return a.Description }

// AccountKind says where a CLI finds its login.
type AccountKind int

// The kinds of account.
const (
	// StoredLogin is what the CLI kept when the user signed in.
	StoredLogin AccountKind = iota + 1
	// EnvLogin is a key or a token in a variable.
	EnvLogin
	// SettingsLogin is a cloud, a gateway or a key helper that the CLI is set up to use.
	SettingsLogin
)

// KeyLogin returns the login that the environment holds, or else the stored one.
func (l Launch) KeyLogin() Account {
	for _, name := range l.CLI.KeyEnv {
		if l.Getenv(name) != "" {
			return Account{Kind: EnvLogin, Description: "the key in " + name}
		}
	}
	return Account{Kind: StoredLogin, Description: "the login that " + filepath.Base(l.CLI.Executable) + " has stored"}
}
