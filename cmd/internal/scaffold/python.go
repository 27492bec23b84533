package scaffold

import (
	"maps"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
)

type pyproject struct {
	Project struct {
		Dependencies []string
		Extras       map[string][]string `toml:"optional-dependencies"`
	}
}

func detectPython(f folder) (Toolchain, bool) {
	t := Toolchain{Name: "Python", preset: "python", Ignore: []string{"__pycache__/"}}
	settings := f.text("pyproject.toml", "setup.cfg", "setup.py", "tox.ini", "requirements*.txt")
	tests := f.text("test_*.py", "test*/test_*.py", "test*/*/test_*.py")
	usesPytest := strings.Contains(settings+tests, "pytest") ||
		f.has("pytest.ini", "conftest.py", "test*/conftest.py") ||
		!strings.Contains(tests, "unittest")

	python := "python3"
	install := pipArguments(f)
	switch {
	case f.has("uv.lock"):
		t.Name = "Python (uv)"
		t.preset = "uv"
		t.presetCommands = true
		python = "uv run python"
	case f.has("poetry.lock"):
		// Poetry's usual place for environments is shared by all worktrees.
		const poetry = "POETRY_VIRTUALENVS_IN_PROJECT=true poetry"
		t.Name = "Python (Poetry)"
		t.setup = []string{poetry + " install"}
		python = poetry + " run python"
	case install != "":
		python = ".venv/bin/python"
		if usesPytest {
			install += " pytest"
		}
		t.setup = []string{"python3 -m venv --system-site-packages .venv", python + " -m pip install" + install}
	}
	if python != "python3" {
		t.Ignore = append(t.Ignore, ".venv/", "*.egg-info/")
	}
	installsProject := f.has("uv.lock", "poetry.lock") || strings.HasPrefix(install, " -e ")
	if f.has("src") && !installsProject {
		// Not everyone who runs the gates has an editable install that leads there.
		python = "PYTHONPATH=src " + python
	}
	t.presetGates = usesPytest && (python == "python3" || t.preset == "uv")
	if !t.presetGates {
		t.gates = []string{python + " " + testArguments(f, usesPytest)}
	}
	hasManifest := settings != "" && f.has("pyproject.toml", "setup.py", "setup.cfg", "requirements*.txt")
	return t, hasManifest || tests != ""
}

// testArguments returns what makes python run the tests.
func testArguments(f folder, usesPytest bool) string {
	switch {
	case usesPytest:
		return "-m pytest"
	case f.has("tests/test_*.py") && !f.has("tests/__init__.py"):
		return "-m unittest discover -s tests"
	}
	return "-m unittest discover"
}

// pipArguments returns what pip must install, or "" for a project that needs nothing.
func pipArguments(f folder) string {
	var arguments string
	for _, file := range []string{"requirements.txt", "requirements-dev.txt", "requirements-test.txt"} {
		if strings.TrimSpace(f.text(file)) != "" {
			arguments += " -r " + file
		}
	}
	var file pyproject
	_ = toml.Unmarshal([]byte(f.text("pyproject.toml")), &file) // A broken one has no dependencies to find.
	if len(file.Project.Dependencies) == 0 || arguments != "" {
		return arguments
	}
	extras := slices.DeleteFunc(slices.Sorted(maps.Keys(file.Project.Extras)), func(name string) bool {
		return !slices.Contains([]string{"dev", "test", "tests", "testing"}, name)
	})
	if len(extras) == 0 {
		return " -e ."
	}
	return " -e '.[" + strings.Join(extras, ",") + "]'"
}
