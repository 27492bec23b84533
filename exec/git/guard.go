package git

import (
	"context"
	"slices"
	"strings"

	"phax.dev/phax/exec/proc"
)

// Guard returns env for another program that runs git unconfined in a worktree of the checkout
// at root. Like phax's own, that git then runs none of the worktree's scripts.
func Guard(ctx context.Context, root string, env []string) ([]string, error) {
	r, err := Open(ctx, root)
	if err != nil {
		return nil, err
	}
	defer r.Close()
	if _, err := r.config(); err != nil {
		return nil, err
	}
	// This is how git hands -c to its children.
	const variable = "GIT_CONFIG_PARAMETERS"
	settings := proc.Getenv(env, variable)
	for _, setting := range append(r.drivers(), "core.fsmonitor=false", "core.hooksPath=/dev/null") {
		if setting != "-c" {
			settings += " '" + strings.ReplaceAll(setting, "'", `'\''`) + "'"
		}
	}
	return append(slices.Clip(env), checkoutVariable+"="+r.Root, variable+"="+strings.TrimSpace(settings)), nil
}
