package standin

import (
	"fmt"
	"os"
	"path/filepath"
)

const codexConfig = `model_provider = "standin"
check_for_update_on_startup = false
analytics.enabled = false
otel.metrics_exporter = "none"

[model_providers.standin]
name = "standin"
base_url = "%s/v1"
env_key = "STANDIN_KEY"
request_max_retries = 0
stream_max_retries = 0
`

const geminiSettings = `{
	"security": {"auth": {"selectedType": "gemini-api-key"}},
	"privacy": {"usageStatisticsEnabled": false},
	"telemetry": {"enabled": false},
	"general": {"enableAutoUpdate": false, "enableAutoUpdateNotification": false, "maxAttempts": 1}
}`

// Key is the dummy key that every CLI is given.
const Key = "standin-key-0123456789"

// Login points Claude Code, Codex and Gemini CLI at the server. It writes their settings
// into home, a throwaway folder, and returns the variables for them, HOME included.
func (s *Server) Login(home string) []string {
	for path, content := range map[string]string{
		".codex/config.toml":    fmt.Sprintf(codexConfig, s.URL),
		".gemini/settings.json": geminiSettings,
	} {
		path = filepath.Join(home, path)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			s.t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			s.t.Fatal(err)
		}
	}
	return []string{
		"HOME=" + home,
		"ANTHROPIC_BASE_URL=" + s.URL, "ANTHROPIC_API_KEY=" + Key,
		"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1", "CLAUDE_CODE_MAX_RETRIES=0",
		"STANDIN_KEY=" + Key,
		"GOOGLE_GEMINI_BASE_URL=" + s.URL, "GEMINI_API_KEY=" + Key,
	}
}
