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
func readSettings(job providers.Job) (settings, error) {
	const localName = ".claude/settings.local.json"
	var user settings
	shared, local := &user, &user
	if job.Restricted() {
		shared = new(settings)
		// Once it is committed, it is no more the user's own than the shared file.
		if _, err := os.Lstat(job.Path(localName)); err == nil && job.Tracks(localName) {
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
		{filepath.Join(job.StateDir(), "settings.json"), &user, job.StateDir()},
		{job.Path(".claude/settings.json"), shared, job.Root},
		{job.Path(localName), local, job.Root},
	} {
		file.into.Permissions, file.into.RejectedServers = permissions{}, nil
		if err := providers.ReadSettings(file.path, json.Unmarshal, file.into); err != nil {
			return user, err
		}
		for _, rule := range file.into.Permissions.Deny {
			deny = append(deny, rebase(rule, file.base, job)...)
		}
		rejected = append(rejected, file.into.RejectedServers...)
	}
	user.Permissions, user.RejectedServers = permissions{Deny: deny}, rejected
	return user, nil
}

// rebase returns rules that mean, in the call's own settings and sandbox, what a rule meant where the user wrote it.
func rebase(rule, base string, job providers.Job) []string {
	tool, pattern, _ := strings.Cut(rule, "(")
	switch {
	case !slices.Contains([]string{"Read", "Edit", "Write", "Glob", "Grep", "NotebookEdit"}, tool):
		return []string{rule}
	case strings.HasPrefix(pattern, "~/"):
		pattern = rulePath(job.Home) + pattern[1:]
	case strings.HasPrefix(pattern, "/") && !strings.HasPrefix(pattern, "//"):
		pattern = rulePath(base) + pattern
	case !strings.HasPrefix(pattern, "//"):
		return []string{rule}
	}
	rules := []string{tool + "(" + pattern}
	if inCheckout, is := strings.CutPrefix(pattern, rulePath(job.Root)+"/"); is && job.Dir != job.Root {
		rules = append(rules, tool+"("+rulePath(job.Dir)+"/"+inCheckout)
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
func (s settings) login(job providers.Job) providers.Account {
	job.Env = slices.Concat(job.Env, s.environ())
	if c, uses := cloudOf(job); uses {
		return providers.Account{Kind: providers.SettingsLogin, Description: "your " + c.name + " account"}
	}
	const notASubscription = ", not a subscription"
	switch {
	case cmp.Or(job.Getenv("ANTHROPIC_AUTH_TOKEN"), job.Getenv("ANTHROPIC_API_KEY")) != "":
		return providers.Account{Kind: providers.EnvLogin, Description: job.KeyLogin().Description + notASubscription}
	case s.APIKeyHelper != "":
		return providers.Account{
			Kind:        providers.SettingsLogin,
			Description: "the key from apiKeyHelper" + notASubscription,
		}
	case job.Getenv("CLAUDE_CODE_OAUTH_TOKEN") != "":
		return providers.Account{Kind: providers.EnvLogin, Description: "the subscription in CLAUDE_CODE_OAUTH_TOKEN"}
	}
	return job.KeyLogin()
}

// modelID returns the name of the job's model on the user's cloud, where they pin one for each family.
func (s settings) modelID(job providers.Job) string {
	job.Env = slices.Concat(job.Env, s.environ())
	_, usesCloud := cloudOf(job)
	if !usesCloud || gjson.GetBytes(s.ModelOverrides, gjson.Escape(job.Model)).Exists() {
		return job.Model
	}
	family := strings.ToUpper(strings.TrimPrefix(job.Family, "claude-"))
	return cmp.Or(job.Getenv("ANTHROPIC_DEFAULT_"+family+"_MODEL"), job.Model)
}
