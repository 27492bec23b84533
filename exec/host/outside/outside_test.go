package outside

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func write(t *testing.T, dir, name, content string) {
	t.Helper()
	check(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o755))
}

func TestStartedNamesProgramsButNotWhatTheyWrite(t *testing.T) {
	for want, argv := range map[string][]string{
		"go":                      {"go", "build", "-o", "/out/app"},
		"env timeout lint":        {"env", "A=/out/x", "timeout", "-k", "1", "30s", "lint", "/out/report"},
		"bash /tools/check.sh":    {"bash", "-e", "/tools/check.sh", "/out/log"},
		"python3":                 {"python3", "-m", "pytest", "--junitxml", "/out/report"},
		"sh cd /tools/lint tee d": {"sh", "-ec", `cd web && A=1 "/tools/lint" 2>&1 | tee /out/log; d >/out/x`},
		"zsh >":                   {"zsh", "-c", "> /out/log"},
	} {
		if got := strings.Join(started(argv), " "); got != want {
			t.Errorf("%q starts %q, want %q", argv, got, want)
		}
	}
}

func TestAProgramsFingerprintFollowsWhatWouldRun(t *testing.T) {
	dir := t.TempDir()
	large := strings.Repeat("x", maxRead+1)
	write(t, dir, "runtime", large)
	write(t, dir, "lint-1", "#!/usr/bin/env runtime\none")
	write(t, dir, "lint-2", "#!"+dir+"/lint-2\n")
	link := filepath.Join(dir, "lint")
	check(t, os.Symlink("lint-1", link))
	take := func() []string { return new(Programs).Fingerprints([]string{"lint"}, []string{"PATH=.:" + dir}) }
	for _, step := range []struct {
		what    string
		do      func()
		changes bool
	}{
		{"the same script again", func() { write(t, dir, "lint-1", "#!/usr/bin/env runtime\none") }, false},
		{"another program", func() { write(t, dir, "other", "") }, false},
		{"an edit of the script", func() { write(t, dir, "lint-1", "#!/usr/bin/env runtime\ntwo") }, true},
		{"a new interpreter", func() { check(t, os.Chtimes(dir+"/runtime", time.Time{}, time.Unix(1, 0))) }, true},
		{"its removal", func() { check(t, os.Remove(link)) }, true},
		{"a link to a script that interprets itself", func() { check(t, os.Symlink("lint-2", link)) }, true},
	} {
		before := take()
		step.do()
		if changed := !slices.Equal(before, take()); changed != step.changes {
			t.Errorf("after %s, changed is %v", step.what, changed)
		}
	}
}

func TestTheFingerprintOfSecretsTakesTheClonesKey(t *testing.T) {
	root, gitDir := t.TempDir(), t.TempDir()
	write(t, root, "target", "PIN=1234")
	check(t, os.Symlink("target", filepath.Join(root, ".env")))
	files := []string{".env"}
	first := Secrets(root, files, gitDir)
	write(t, root, "target", "PIN=1234")
	if Secrets(root, files, gitDir) != first {
		t.Error("writing the same content changed it")
	}
	if Secrets(root, files, t.TempDir()) == first {
		t.Error("another clone can confirm a guess at the content")
	}
	write(t, root, "target", "PIN=1235")
	if Secrets(root, files, gitDir) == first {
		t.Error("an edit behind a link did not change it")
	}
}

func TestWithoutAKeyNoContentIsDigested(t *testing.T) {
	root := t.TempDir()
	take := func(content string) string {
		write(t, root, ".env", content)
		check(t, os.Chtimes(filepath.Join(root, ".env"), time.Time{}, time.Unix(1, 0)))
		return Secrets(root, []string{".env"}, filepath.Join(root, "absent"))
	}
	first := take("PIN=1234")
	if take("PIN=1235") != first || take("PIN=12345") == first {
		t.Error("the fingerprint is not one of size and time")
	}
}
