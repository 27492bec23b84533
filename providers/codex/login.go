package codex

import (
	"encoding/base64"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"phax.dev/phax/providers"
)

const (
	// refreshEarly is more than Codex's own margin before a token expires.
	refreshEarly = 10 * time.Minute
	// refreshAge is when Codex refreshes a token that does not say when it expires.
	refreshAge = 8 * 24 * time.Hour
)

// loginIsDue reports whether Codex will refresh its stored login when it starts. It takes no lock for that.
func loginIsDue(launch providers.Launch) bool {
	stored, _ := os.ReadFile(filepath.Join(launch.StateDir(), "auth.json"))
	parts := strings.Split(gjson.GetBytes(stored, "tokens.access_token").String(), ".")
	if len(parts) != 3 {
		return false
	}
	claims, _ := base64.RawURLEncoding.DecodeString(parts[1])
	if expires := gjson.GetBytes(claims, "exp"); expires.Exists() {
		return time.Until(time.Unix(expires.Int(), 0)) < refreshEarly
	}
	return time.Since(gjson.GetBytes(stored, "last_refresh").Time()) > refreshAge
}
