package git

import (
	"context"
	"strings"
)

// RunLines is Run for a command that reads more lines than a command line could hold.
func (r *Repo) RunLines(ctx context.Context, lines []string, args ...string) (string, error) {
	c := r.command()
	c.stdin = strings.Join(lines, "\n") + "\n"
	return c.run(ctx, args...)
}
