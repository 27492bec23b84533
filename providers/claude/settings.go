package claude

import (
	"cmp"
	"encoding/json"
	"maps"
	"path/filepath"
	"slices"

	"github.com/tidwall/gjson"

	"phax.dev/phax/providers"
)

// settings are the user's own, as far as a restricted run, which reads none, must keep them.
type settings struct {
	account
	Env         map[string]json.RawMessage `json:"env"`
	Permissions permissions                `json:"permissions"`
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
	var user settings
	shared := &user
	if job.Restricted() {
		shared = new(settings)
	}
	var deny []string
	for _, file := range []struct {
		path string
		into *settings
	}{
		{filepath.Join(job.StateDir(), "settings.json"), &user},
		{job.Path(".claude/settings.json"), shared},
		{job.Path(".claude/settings.local.json"), &user},
	} {
		file.into.Permissions = permissions{}
		if err := providers.ReadSettings(file.path, json.Unmarshal, file.into); err != nil {
			return user, err
		}
		deny = append(deny, file.into.Permissions.Deny...)
	}
	user.Permissions = permissions{Deny: deny}
	return user, nil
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
func (s settings) login(job providers.Job) string {
	job.Env = slices.Concat(job.Env, s.environ())
	for _, cloud := range [][2]string{{"BEDROCK", "Amazon Bedrock"}, {"VERTEX", "Google Vertex AI"}, {"FOUNDRY", "Microsoft Foundry"}} {
		if on := job.Getenv("CLAUDE_CODE_USE_" + cloud[0]); on != "" && on != "0" && on != "false" {
			return "your " + cloud[1] + " account"
		}
	}
	switch {
	case cmp.Or(job.Getenv("ANTHROPIC_AUTH_TOKEN"), job.Getenv("ANTHROPIC_API_KEY")) != "":
		return job.KeyLogin() + ", not a subscription"
	case s.APIKeyHelper != "":
		return "the key from apiKeyHelper, not a subscription"
	case job.Getenv("CLAUDE_CODE_OAUTH_TOKEN") != "":
		return "the subscription in CLAUDE_CODE_OAUTH_TOKEN"
	}
	return job.KeyLogin()
}

// ownServers returns the MCP servers that Claude Code would start in the user's checkout.
func ownServers(job providers.Job) (map[string]providers.MCPServer, error) {
	var user struct {
		providers.MCPFile
		Projects map[string]providers.MCPFile `json:"projects"`
	}
	path := filepath.Join(cmp.Or(job.Getenv(job.CLI.StateEnv), job.Home), ".claude.json")
	if err := providers.ReadSettings(path, json.Unmarshal, &user); err != nil {
		return nil, err
	}
	all := providers.MCPFile{Servers: map[string]providers.MCPServer{}}
	maps.Copy(all.Servers, user.Servers)
	err := providers.ReadSettings(job.Path(".mcp.json"), json.Unmarshal, &all)
	if err == nil && all.Servers != nil {
		maps.Copy(all.Servers, user.Projects[job.Root].Servers)
	}
	return all.Servers, err
}
