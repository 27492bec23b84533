package scaffold

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"phax.dev/phax/eval"
)

func TestConfigs(t *testing.T) {
	const test = `{"scripts": {"test": "jest"}}`
	const noTest = `{"scripts": {"test": "echo \"Error: no test specified\""}}`
	type files = map[string]string
	for name, c := range map[string]struct {
		files        files
		setup, gates string
	}{
		"go workspace": {files{"go.work": ""}, "", "go vet work; go test work"},
		"go beside make": {
			files{"go.mod": "", "Makefile": "test:\n"},
			"go mod download",
			"go vet ./...; go test ./...",
		},
		"go and npm": {
			files{"go.mod": "", "package.json": test, "package-lock.json": ""},
			"go mod download; npm ci",
			"go vet ./...; go test ./...; npm test",
		},
		"npm, no lock": {
			files{"package.json": "\ufeff" + test},
			"npm install --no-package-lock",
			"npm test",
		},
		"npm, no tests": {
			files{"package.json": noTest, "package-lock.json": ""},
			"npm ci",
			"",
		},
		"pnpm": {
			files{"package.json": `{"packageManager": "pnpm@9", "scripts": {"typecheck": "tsc"}}`},
			"pnpm install --frozen-lockfile",
			"pnpm run typecheck",
		},
		"yarn": {
			files{"package.json": test, "yarn.lock": ""},
			"yarn install",
			"yarn test",
		},
		"bun": {
			files{"package.json": test, "bun.lock": ""},
			"bun install --frozen-lockfile",
			"bun run test",
		},
		"rust workspace": {
			files{"Cargo.toml": "[workspace]"},
			"cargo fetch",
			"cargo test --workspace",
		},
		"pytest": {files{"pyproject.toml": "[project]"}, "", "python3 -m pytest"},
		"src layout": {
			files{"pyproject.toml": "[project]", "src/a.py": ""},
			"",
			"PYTHONPATH=src python3 -m pytest",
		},
		"unittest": {
			files{"tests/test_a.py": "import unittest"},
			"",
			"python3 -m unittest discover -s tests",
		},
		"uv": {
			files{"pyproject.toml": "[project]", "uv.lock": ""},
			"uv sync",
			"uv run pytest",
		},
		"requirements": {
			files{"requirements.txt": "requests"},
			"python3 -m venv --system-site-packages .venv; .venv/bin/python -m pip install -r requirements.txt pytest",
			".venv/bin/python -m pytest",
		},
		"dependencies": {
			files{"pyproject.toml": "[project]\ndependencies = ['a']\noptional-dependencies = {test = [], gpu = []}"},
			"python3 -m venv --system-site-packages .venv; .venv/bin/python -m pip install -e '.[test]' pytest",
			".venv/bin/python -m pytest",
		},
		"src layout, installed": {
			files{"pyproject.toml": "[project]\ndependencies = ['a']", "src/a.py": ""},
			"python3 -m venv --system-site-packages .venv; .venv/bin/python -m pip install -e . pytest",
			".venv/bin/python -m pytest",
		},
		"gradle": {files{"settings.gradle.kts": ""}, "", "gradle --no-daemon check"},
		"gradle wrapper": {
			files{"build.gradle": "", "gradlew": ""},
			"",
			"./gradlew --no-daemon check",
		},
		"maven":         {files{"pom.xml": ""}, "", "mvn --batch-mode verify"},
		"maven wrapper": {files{"pom.xml": "", "mvnw": ""}, "", "./mvnw --batch-mode verify"},
		"make": {
			files{"Makefile": "all check: a\r\ntest:\r\nlint := x\r\nunit-lint:\r\n"},
			"",
			"make check; make test",
		},
		"make, no tests": {files{"Makefile": ".PHONY: test\nall:\n"}, "", ""},
	} {
		t.Run(name, func(t *testing.T) {
			root := t.TempDir()
			t.Setenv("PHAX_HOME", t.TempDir())
			write := func(name, content string) {
				_ = os.MkdirAll(filepath.Dir(filepath.Join(root, name)), 0o755)
				if err := os.WriteFile(filepath.Join(root, name), []byte(content), 0o644); err != nil {
					t.Fatal(err)
				}
			}
			for name, content := range c.files {
				write(name, content)
			}
			write("phax.cue", configText(detect(os.DirFS(root)), "hook", false))
			p, err := eval.Open(root, eval.Overrides{})
			if err != nil {
				t.Fatal(err)
			}
			var setup, gates []string
			for _, command := range p.Config.Commands.Setup {
				setup = append(setup, command.String())
			}
			all, _ := p.Gates("")
			for _, gate := range all {
				gates = append(gates, gate.Command.String())
			}
			if strings.Join(setup, "; ") != c.setup || strings.Join(gates, "; ") != c.gates {
				t.Errorf("got setup %q and gates %q", setup, gates)
			}
		})
	}
}
