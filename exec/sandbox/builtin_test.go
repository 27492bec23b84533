package sandbox

import (
	"strings"
	"testing"

	"phax.dev/phax/eval"
	"phax.dev/phax/exec/secret"
)

func TestBuiltinLists(t *testing.T) {
	t.Setenv("PHAX_HOME", t.TempDir())
	project, err := eval.Open(t.TempDir(), eval.Overrides{})
	if err != nil {
		t.Fatal(err)
	}
	p := Policy{Security: project.Config.Security}
	for _, name := range []string{"ANTHROPIC_API_KEY", "CLAUDE_CODE_OAUTH_TOKEN", "AWS_SECRET_ACCESS_KEY", "npm_config__authToken", "PGPASSWORD", "SSH_AUTH_SOCK"} {
		if !p.isSecret(name) {
			t.Errorf("%s reaches gates", name)
		}
	}
	for _, name := range []string{"PATH", "PWD", "GIT_AUTHOR_NAME", "GIT_CONFIG_KEY_0", "TOKENIZERS_PARALLELISM", "XAUTHORITY"} {
		if p.isSecret(name) {
			t.Errorf("%s is withheld", name)
		}
	}
	const value = "a-value-to-hide"
	for _, glob := range p.Security.SecretEnv {
		if name := strings.ReplaceAll(glob, "*", ""); secret.New([]string{name + "=" + value}).String(value) == value {
			t.Errorf("%s is withheld, but its value is not masked", glob)
		}
	}
	for _, cache := range p.Security.Caches {
		if holdsAny(cache, p.Security.Toolchains) || holdsAny(cache, p.Security.Credentials) {
			t.Errorf("the cache %s holds a toolchain or a credential store", cache)
		}
	}
}
