package secret

import "bytes"

const (
	longestToken = 8 << 10
	privateKey   = "private-key"
)

// A rule matches its prefix, and then what its tail accepts.
type rule struct {
	kind, prefix string
	// tail returns how much of the text after the prefix belongs to the secret, or -1.
	// A rule without one matches the prefix alone.
	tail func(rest []byte) int
	// word rules have a prefix that also occurs inside words, where it does not count.
	word bool
	// weak rules mask, but stop no push.
	weak bool
}

// class is a set of bytes.
type class [256]bool

func newClass(members string) *class {
	var c class
	for _, b := range []byte(members) {
		c[b] = true
	}
	return &c
}

// span returns the length of the run of members at the start of p, up to longestToken.
func (c *class) span(p []byte) int {
	p = p[:min(len(p), longestToken)]
	for i, b := range p {
		if !c[b] {
			return i
		}
	}
	return len(p)
}

const (
	digits = "0123456789"
	upper  = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
	lower  = "abcdefghijklmnopqrstuvwxyz"
)

var (
	capitals  = newClass(upper + digits)
	alnum     = newClass(upper + lower + digits)
	base64url = newClass(upper + lower + digits + "-_")
	base64    = newClass(upper + lower + digits + "+/=")
)

func shapes() []rule {
	var rules []rule
	add := func(kind string, word bool, tail func([]byte) int, prefixes ...string) {
		for _, prefix := range prefixes {
			rules = append(rules, rule{kind: kind, prefix: prefix, tail: tail, word: word})
		}
	}
	add("anthropic-key", false, atLeast(20, base64url), "sk-ant-")
	add("openai-key", true, atLeast(20, base64url), "sk-proj-", "sk-svcacct-", "sk-admin-")
	add("openrouter-key", true, atLeast(32, alnum), "sk-or-v1-")
	add("openai-key", true, atLeast(32, alnum), "sk-")
	add("github-token", false, atLeast(30, alnum), "ghp_", "gho_", "ghu_", "ghs_", "ghr_")
	add("github-token", false, atLeast(50, base64url), "github_pat_")
	add("gitlab-token", false, atLeast(20, base64url), "glpat-")
	add("aws-key", true, exactly(16, capitals), "AKIA", "ASIA")
	add("google-key", true, exactly(35, base64url), "AIza")
	add("stripe-key", true, atLeast(20, alnum), "sk_live_", "rk_live_")
	add("slack-token", true, atLeast(24, base64url), "xoxb-", "xoxp-", "xoxa-", "xoxs-", "xapp-1-")
	add("npm-token", true, exactly(36, alnum), "npm_")
	add("pypi-token", false, atLeast(50, base64url), "pypi-AgE")
	add("huggingface-token", true, exactly(34, alnum), "hf_")
	// Test suites are full of these two.
	return append(rules,
		rule{kind: "stripe-key", prefix: "sk_test_", tail: atLeast(20, alnum), word: true, weak: true},
		rule{kind: "jwt", prefix: "eyJ", tail: jwtTail, word: true, weak: true},
		rule{kind: privateKey, prefix: keyHeader},
	)
}

func atLeast(length int, c *class) func([]byte) int {
	return func(rest []byte) int {
		if n := c.span(rest); n >= length {
			return n
		}
		return -1
	}
}

func exactly(length int, c *class) func([]byte) int {
	return func(rest []byte) int {
		if c.span(rest[:min(len(rest), length+1)]) == length {
			return length
		}
		return -1
	}
}

func jwtTail(rest []byte) int {
	const longestHeader = 1 << 10
	rest = rest[:min(len(rest), longestToken)]
	n := base64url.span(rest[:min(len(rest), longestHeader)])
	if !bytes.HasPrefix(rest[n:], []byte(".eyJ")) {
		return -1
	}
	n += 1 + base64url.span(rest[n+1:])
	if !bytes.HasPrefix(rest[n:], []byte(".")) {
		return -1
	}
	return n + 1 + base64url.span(rest[n+1:])
}
