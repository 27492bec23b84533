package codex

import (
	"errors"
	"path/filepath"

	"phax.dev/phax/eval/dag"
	"phax.dev/phax/providers"
)

// restrict drops the user's rules, servers and hooks, which would run beside the login.
func (c *command) restrict(launch providers.Launch, user config) error {
	c.add("--ignore-rules", "--disable", "plugins", "--disable", "apps", "--disable", "hooks")
	c.set("web_search", "disabled")
	c.Limits = providers.Limits{MCPEnforced: true, HooksOff: true, WebOff: true}
	c.keepLogin(user)
	if err := c.addServers(launch, user); err != nil {
		return err
	}
	if launch.Access == providers.NoTools {
		c.add("--disable", "shell_tool", "--disable", "view_image")
		c.set("agents.enabled", false)
	}
	if launch.Confined() {
		return c.confine(launch, user)
	}
	// In unsafe mode, only Codex's own sandbox can keep a review from writing.
	c.add("--ignore-user-config")
	c.set("approval_policy", "never")
	c.set("sandbox_mode", "read-only")
	c.set("shell_environment_policy.exclude", append(c.Keys, launch.CLI.KeyEnv...))
	return nil
}

// environments has Codex run every command and every edit in a second Codex, which phax starts as a command.
const environments = `default = "phax"
include_local = false

[[environments]]
id = "phax"
program = "/bin/sh"
args = ["-c", 'exec "$PHAX_SHELL" "$PHAX_EXEC_SERVER"']
`

// confine hands the agent's tools to the sandbox. Codex takes that setting only from a file in its
// home folder, so it gets a folder of phax's, with links to the user's login and sessions.
func (c *command) confine(launch providers.Launch, user config) error {
	if user.all["cli_auth_credentials_store"] == "keyring" {
		return errors.New(`its login is in the keyring, which it finds only from its own home folder: ` +
			`set cli_auth_credentials_store = "file" in its config.toml, and run codex login`)
	}
	c.add(bypass)
	// A login shell would take PATH from the system's profile.
	c.set("allow_login_shell", false)
	// phax has chosen the variables that commands get.
	c.set("shell_environment_policy.ignore_default_excludes", true)
	c.Env = append(c.Env,
		launch.CLI.StateEnv+"="+launch.Mirror, "PHAX_SHELL="+launch.Shell,
		"PHAX_EXEC_SERVER=exec "+dag.Quote(launch.Program)+" exec-server --listen stdio",
	)
	// The empty config is written for each call, so that Codex never remembers to trust a repository's.
	c.MirrorFiles = map[string][]byte{"environments.toml": []byte(environments), "config.toml": nil}
	c.MirrorLinks = map[string]string{}
	for _, name := range []string{"sessions", "auth.json", "auth.lock", ".env", "AGENTS.md", "AGENTS.override.md"} {
		c.MirrorLinks[name] = filepath.Join(launch.StateDir(), name)
	}
	c.Read = launch.FilesNamedBy("CODEX_CA_CERTIFICATE", "SSL_CERT_FILE")
	c.Probe = []string{launch.Program, "exec-server", "--help"}
	return nil
}
