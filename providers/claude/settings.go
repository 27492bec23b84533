package claude

import (
	"cmp"
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"phax.dev/phax/providers"
)

// settings are the user's own, as far as a restricted run, which reads none, must keep them.
type settings struct {
	account
	Env         map[string]json.RawMessage `json:"env"`
	Permissions permissions                `json:"permissions"`
	// RejectedServers are those of .mcp.json that must not start.
	RejectedServers []string `json:"disabledMcpjsonServers"`
}

// account holds the settings that say who pays and how long sessions are kept.
type account struct {
	APIKeyHelper        string          `json:"apiKeyHelper,omitempty"`
	AWSAuthRefresh      string          `json:"awsAuthRefresh,omitempty"`
	AWSCredentialExport string          `json:"awsCredentialExport,omitempty"`
	GCPAuthRefresh      string          `json:"gcpAuthRefresh,omitempty"`
	ForceLoginMethod    string          `json:"forceLoginMethod,omitempty"`
	ForceLoginOrgUUID   json.RawMessage `json:"forceLoginOrgUUID,omitempty"`
	ModelOverrides      json.RawMessage `json:"modelOverrides,omitempty"`
	CleanupPeriodDays   json.RawMessage `json:"cleanupPeriodDays,omitempty"`
}

// hasCommands reports whether a command line, which may hold a secret, is among them.
func (a account) hasCommands() bool {
	return cmp.Or(a.APIKeyHelper, a.AWSAuthRefresh, a.AWSCredentialExport, a.GCPAuthRefresh) != ""
}

type permissions struct {
	Allow []string `json:"allow,omitempty"`
	Deny  []string `json:"deny,omitempty"`
}

// readSettings reads the user's settings and the checkout's, never the worktree's, which an
// agent can reach. Of the settings that the repo shares, a restricted run keeps only what they deny.
func readSettings(launch providers.Launch) (settings, error) {
	const localName = ".claude/settings.local.json"
	var user settings
	shared, local := &user, &user
	if launch.Restricted() {
		shared = new(settings)
		// Once it is committed, it is no more the user's own than the shared file.
		if _, err := os.Lstat(launch.Path(localName)); err == nil && launch.Tracks(localName) {
			local = shared
		}
	}
	var deny, rejected []string
	for _, file := range []struct {
		path string
		into *settings
		// base is the folder that a rule's leading slash stands for.
		base string
	}{
		{filepath.Join(launch.StateDir(), "settings.json"), &user, launch.StateDir()},
		{launch.Path(".claude/settings.json"), shared, launch.Root},
		{launch.Path(localName), local, launch.Root},
	} {
		file.into.Permissions, file.into.RejectedServers = permissions{}, nil
		if err := providers.ReadSettings(file.path, json.Unmarshal, file.into); err != nil {
			return user, err
		}
		for _, rule := range file.into.Permissions.Deny {
			deny = append(deny, rebase(rule, file.base, launch)...)
		}
		rejected = append(rejected, file.into.RejectedServers...)
	}
	user.Permissions, user.RejectedServers = permissions{Deny: deny}, rejected
	return user, nil
}

// rebase returns rules that mean, in the call's own settings and sandbox, what a rule meant where the user wrote it.
func rebase(rule, base string, launch providers.Launch) []string {
	tool, pattern, _ := strings.Cut(rule, "(")
	switch {
	case !slices.Contains([]string{"Read", "Edit", "Write", "Glob", "Grep", "NotebookEdit"}, tool):
		return []string{rule}
	case strings.HasPrefix(pattern, "~/"):
		pattern = rulePath(launch.Home) + pattern[1:]
	case strings.HasPrefix(pattern, "/") && !strings.HasPrefix(pattern, "//"):
		pattern = rulePath(base) + pattern
	case !strings.HasPrefix(pattern, "//"):
		return []string{rule}
	}
	rules := []string{tool + "(" + pattern}
	if inCheckout, is := strings.CutPrefix(pattern, rulePath(launch.Root)+"/"); is && launch.Dir != launch.Root {
		rules = append(rules, tool+"("+rulePath(launch.Dir)+"/"+inCheckout)
	}
	return rules
}

func (s settings) environ() []string {
	var env []string
	for _, name := range slices.Sorted(maps.Keys(s.Env)) {
		// This one would overrule the phase's effort.
		if name != "CLAUDE_CODE_EFFORT_LEVEL" {
			env = append(env, name+"="+gjson.ParseBytes(s.Env[name]).String())
		}
	}
	return env
}

// login follows Claude Code's order of credentials.
func (s settings) login(launch providers.Launch) providers.Account {
	launch.Env = slices.Concat(launch.Env, s.environ())
	if c, uses := cloudOf(launch); uses {
		return providers.Account{Kind: providers.SettingsLogin, Description: "your " + c.name + " account"}
	}
	const notASubscription = ", not a subscription"
	switch {
	case cmp.Or(launch.Getenv("ANTHROPIC_AUTH_TOKEN"), launch.Getenv("ANTHROPIC_API_KEY")) != "":
		description := launch.KeyLogin().Description + notASubscription
		return providers.Account{Kind: providers.EnvLogin, Description: description}
	case s.APIKeyHelper != "":
		return providers.Account{
			Kind:        providers.SettingsLogin,
			Description: "the key from apiKeyHelper" + notASubscription,
		}
	case launch.Getenv("CLAUDE_CODE_OAUTH_TOKEN") != "":
		return providers.Account{Kind: providers.EnvLogin, Description: "the subscription in CLAUDE_CODE_OAUTH_TOKEN"}
	}
	return launch.KeyLogin()
}

// modelID returns the name of the launch's model on the user's cloud, where they pin one for each family.
func (s settings) modelID(launch providers.Launch) string {
	launch.Env = slices.Concat(launch.Env, s.environ())
	_, usesCloud := cloudOf(launch)
	if !usesCloud || gjson.GetBytes(s.ModelOverrides, gjson.Escape(launch.Model)).Exists() {
		return launch.Model
	}
	family := strings.ToUpper(strings.TrimPrefix(launch.Family, "claude-"))
	return cmp.Or(launch.Getenv("ANTHROPIC_DEFAULT_"+family+"_MODEL"), launch.Model)
}
