package guard

import (
	"slices"
	"strings"
	"testing"

	"phax.dev/phax/eval/dag"
	"phax.dev/phax/exec/repo/git"
)

const (
	goTest     = "package p\n\nimport (\n\t\"testing\"\n)\n\nfunc TestOld(t *testing.T) {\n\twant(1)\n}\n"
	goNewTest  = "\n// TestNew is new.\nfunc TestNew(t *testing.T) {\n\twant(2)\n}\n"
	pythonTest = "class TestAll:\n    def test_old(self):\n        assert f() == 1\n"
	jsTest     = "describe('f', () => {\n  it('is old', () => {\n    want(1);\n  });\n});\n"
	javaTest   = "class FTest {\n  @Test\n  void old() {\n    want(1);\n  }\n}\n"
	rubyTest   = "describe F do\n  it 'is old' do\n    want 1\n  end\nend\n"
	rustCode   = "fn f() -> u8 {\n    1\n}\n"
	rustTest   = "\n#[cfg(test)]\nmod tests {\n    #[test]\n    fn old() {\n        want(\"\nraw\");\n    }\n}\n"
	pyproject  = "[project]\nname = 'p'\n\n[tool.pytest.ini_options]\naddopts = '-q'\n\n[tool.ruff]\nfix = true\n"
)

var testsByName = TestsOf(&dag.Config{
	Tests:        []string{"**/*_test.*", "**/*.snap", "**/*Test.java", "!vendor"},
	TestSettings: []string{"**/conftest.py"},
})

// objectOf takes empty content for no file.
func objectOf(content string) git.Object {
	return git.Object{ID: git.ID(content), Data: []byte(content)}
}

func changeOf(path, input, now string) TestChange {
	return TestChange{Path: path, Kind: testsByName.Kind(path), Input: objectOf(input), Now: objectOf(now)}
}

func TestMayWeaken(t *testing.T) {
	for _, c := range []struct {
		path, input, old, fixed string
		want                    bool
	}{
		{"a_test.go", goTest, "want(1)", "want(2)", true},
		{"a_test.go", goTest, "\twant(1)", "\tt.Skip()\n\twant(1)", true},
		{"a_test.go", goTest, "TestOld", "TestRenamed", true},
		{"a_test.go", goTest, "package p", "//go:build never\n\npackage p", true},
		{"a_test.go", goTest, "(1)\n}\n", "(1)\n}\n\nfunc TestMain(m *testing.M) {}\n", true},
		{"a_test.go", goTest, "(1)\n}\n", "(1)\n}\n" + goNewTest, false},
		{"a_test.go", goTest, "\t\"testing\"", "\t\"os\"\n\t\"testing\"", false},
		{"a_test.go", "func Example() {\n\t// Output: 1\n}\n", "1", "2", true},
		{"a_test.go", "", "", goTest, false},
		{"a_test.go", "", "", "func TestMain(m *testing.M) {}\n", true},
		{"a_test.py", pythonTest, "    def", "    @skip\n    def", true},
		{"a_test.py", pythonTest, "1\n", "1\n\n    def test_old(self):\n        pass\n", true},
		{"a_test.py", pythonTest, "1\n", "1\n\n    @mark.slow\n    def test_new(self):\n        pass\n", false},
		{"conftest.py", "", "", "collect_ignore = ['a_test.py']\n", true},
		{"a_test.js", jsTest, "  });\n", "  });\n  it.only('is new', () => {});\n", true},
		{"a_test.js", jsTest, "describe('f'", "describe.skip('g'", true},
		{"a_test.js", jsTest, "  });\n", "  });\n\n  it('is new', () => {\n    want(2);\n  });\n", false},
		{"FTest.java", javaTest, "  @Test", "  @Disabled\n  @Test", true},
		{"FTest.java", javaTest, "  }\n", "  }\n\n  @Test\n  void fresh() {\n  }\n", false},
		{"a_test.rb", rubyTest, "  it", "  xit", true},
		{"a_test.rb", rubyTest, "  end\n", "  end\n\n  it 'is new' do\n    want 2\n  end\n", false},
		{"a.snap", "a\nb\n", "b", "\nb", true},
		{"lib.rs", rustCode + rustTest, "    1", "    2", false},
		{"lib.rs", rustCode + rustTest, "raw", "cooked", true},
		{"lib.rs", rustCode + rustTest, "cfg(test)", "cfg(any())", true},
		{"lib.rs", rustCode + rustTest, "    }\n", "    }\n\n    #[test]\n    fn fresh() {}\n", false},
		{"lib.rs", rustCode, "}\n", "}\n" + rustTest, false},
		{"pyproject.toml", pyproject, "-q", "-k nothing", true},
		{"pyproject.toml", pyproject, "true", "false", false},
		{"package.json", `{"name": "p"}`, `"p"`, `"p", "jest": {"testMatch": []}`, true},
		{"package.json", `{"name": "p"}`, `"p"`, `"p", "devDependencies": {"jest": "1"}`, false},
		{"Cargo.toml", "[lib]\n", "\n", "\ntest = false\n", true},
		{"pom.xml", "<properties></properties>", "><", "><skipTests>true</skipTests><", true},
		{"build.gradle", "test {\n  a()\n}\ndependencies {\n  b()\n}\n", "a()", "exclude '*'", true},
		{"build.gradle", "test {\n  a()\n}\ndependencies {\n  b()\n}\n", "b()", "c()", false},
	} {
		now := strings.Replace(c.input, c.old, c.fixed, 1)
		if got := changeOf(c.path, c.input, now).MayWeaken(objectOf(c.input)); got != c.want {
			t.Errorf("MayWeaken is %v for %s:\n%s", got, c.path, now)
		}
	}
}

func TestAFixMayEditTheCaseThatTheWorkAdded(t *testing.T) {
	fixed := changeOf("a_test.go", goTest, goTest+strings.Replace(goNewTest, "2", "3", 1))
	if fixed.MayWeaken(objectOf(goTest + goNewTest)) {
		t.Error("it is taken for an edit of the input's tests")
	}
}

func TestUndoingRustTestsKeepsTheCode(t *testing.T) {
	mended := strings.Replace(rustCode, "1", "2", 1)
	for _, tests := range []string{"", strings.Replace(rustTest, "raw", "cooked", 1)} {
		got, _ := changeOf("lib.rs", rustCode+rustTest, mended+tests).WithTestsOf(objectOf(rustCode + rustTest))
		if got != mended+rustTest {
			t.Errorf("got:\n%s", got)
		}
	}
}

func TestLostTests(t *testing.T) {
	got := LostTests([]TestChange{
		changeOf("moved_test.go", goTest, ""),
		changeOf("here_test.go", "", goTest+goNewTest),
		changeOf("gone_test.py", pythonTest, ""),
		changeOf("a_test.js", jsTest, strings.Replace(jsTest, "it(", "it.skip(", 1)),
		changeOf("b_test.js", jsTest, jsTest+"it.skip('is new');\n"),
		changeOf("lib.rs", rustCode+rustTest, rustCode),
		changeOf("planned_test.rb", rubyTest, ""),
	}, func(c TestChange) bool { return c.Path == "planned_test.rb" })
	want := []string{
		"the test gone_test.py was deleted, which was not planned",
		"a_test.js now skips tests, which was not planned",
		"lib.rs has lost tests, which was not planned: old",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestAnExclusionTakesOutInlineTestsToo(t *testing.T) {
	for _, path := range []string{"vendor/a_test.go", "vendor/lib.rs", "vendor/conftest.py"} {
		if kind := testsByName.Kind(path); kind != NoTest {
			t.Errorf("%s is of kind %d", path, kind)
		}
	}
}
