package tree_test

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	"phax.dev/phax/eval/tree"
)

func TestSlugIsAName(t *testing.T) {
	if got := tree.Slug("Café: export (v2)!"); got != "cafe-export-v2" {
		t.Errorf("slug is %s", got)
	}
	rapid.Check(t, func(t *rapid.T) {
		slug := tree.Slug(rapid.String().Draw(t, "title"))
		others := strings.Trim(slug, "abcdefghijklmnopqrstuvwxyz0123456789-")
		if len(slug) > 100 || strings.Trim(slug, "-") != slug || others != "" {
			t.Errorf("slug is %q", slug)
		}
	})
}
