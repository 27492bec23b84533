package sandbox

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	"phax.dev/phax/eval"
)

func sifted(usual, text string) string {
	l := &layout{tools: eval.Toolchains()}
	return string(l.sift(usual, splitLines(text)).content(false))
}

var settingsSamples = []struct{ usual, text, want string }{
	{
		"~/.npmrc",
		"\uFEFF; //old/:_authToken=HUSH\r\nregistry=https://me:HUSH@npm.test/\r\n" +
			"//npm.test/:_authToken=HUSH\r\n_auth = HUSH\r\nHUSH\r\n" +
			"https-proxy=http://me:HUSH@proxy.test\r\ncache=/big/npm\r\n" +
			"@team:registry=https://team.test\r\nkey=\"-----BEGIN HUSH\"\r\n",
		"registry=https://npm.test/\n@team:registry=https://team.test\n",
	},
	{
		"~/.config/pip/pip.conf",
		"[global]\nindex-url = https://HUSH@pip.test/simple\n" +
			"extra-index-url =\n    https://me:HUSH@more.test/simple\n" +
			"password =\n    HUSH\ntimeout = 5\n",
		"[global]\nindex-url = https://pip.test/simple\n" +
			"extra-index-url =\n    https://more.test/simple\ntimeout = 5\n",
	},
	{
		"~/.cargo/config.toml",
		"[registries.own]\nindex = \"sparse+https://crates.test/\"\ntoken = \"HUSH\"\n" +
			"[registry]\nglobal-credential-providers = [\n  \"cargo:HUSH\",\n]\n" +
			"[env]\nDB = \"HUSH\"\nRUST_BACKTRACE = \"1\"\n[build]\nrustflags = [\n  \"-C\",\n]\n",
		"[registries.own]\nindex = \"sparse+https://crates.test/\"\n[registry]\n" +
			"[env]\nRUST_BACKTRACE = \"1\"\n[build]\nrustflags = [\n  \"-C\",\n]\n",
	},
	{
		"~/.yarnrc.yml",
		"npmScopes:\n  team:\n    npmRegistryServer: \"https://team.test\"\n    npmAuthToken: HUSH\n" +
			"npmAuthIdent: \"me:HUSH\"\n",
		"npmScopes:\n  team:\n    npmRegistryServer: \"https://team.test\"\n",
	},
	{
		"~/.yarnrc",
		"registry \"https://yarn.test\"\n\"//yarn.test/:_authToken\" HUSH\n",
		"registry \"https://yarn.test\"\n",
	},
	{
		"~/.config/go/env",
		"GOPROXY=https://me:HUSH@go.test,direct\nGOMODCACHE=/big/mod\nGOFLAGS=-mod=mod\n",
		"GOPROXY=https://go.test,direct\nGOFLAGS=-mod=mod\n",
	},
	{
		"~/.m2/settings.xml",
		"<settings>\n<!-- HUSH -->\n<servers>\n<server><password>HUSH</password></server>\n</servers>\n" +
			"<mirror><url>https://maven.test</url></mirror>\n</settings>\n",
		"<settings>\n\n\n<mirror><url>https://maven.test</url></mirror>\n</settings>\n",
	},
}

func TestSettingsLoseOnlyTheirLogins(t *testing.T) {
	for _, sample := range settingsSamples {
		if got := sifted(sample.usual, sample.text); got != sample.want {
			t.Errorf("%s became\n%s\nwant\n%s", sample.usual, got, sample.want)
		}
	}
}

func TestNoLoginSurvivesAmongOtherLines(t *testing.T) {
	lines := append(splitLines(settingsSamples[0].text), "[section]", "list = [", "]", "  more", "a = {", "}", "# note")
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOf(rapid.SampledFrom(lines)).Draw(t, "lines"), "\n")
		// A bare word has no key to judge it by, so it counts as the value before it.
		text = strings.ReplaceAll("\n"+text+"\n", "\nHUSH", "")
		if got := sifted("~/.npmrc", text); strings.Contains(got, "HUSH") {
			t.Fatalf("got\n%s", got)
		}
	})
}
