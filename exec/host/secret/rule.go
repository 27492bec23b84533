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
	// shown is the length of the start of the prefix that is no part of the secret, such as NAME=.
	shown int
	// locate takes the place of tail where the prefix only announces a secret, as "Bearer " does.
	locate func(rest []byte) span
	// word rules have a prefix that also occurs inside words, where it does not count.
	word bool
	// weak rules mask, but stop no push.
	weak bool
}

// span is where a secret lies. The zero span is none.
type span struct {
	start, end int
	// weak secrets are masked, but stop no push.
	weak bool
}

// find returns the secret in text, which starts with the rule's prefix.
func (r *rule) find(text []byte) span {
	n := len(r.prefix)
	rest := text[n:min(len(text), n+longestToken)]
	if r.locate != nil {
		at := r.locate(rest)
		if at.end == 0 {
			return span{}
		}
		return span{start: n + at.start, end: n + at.end, weak: r.weak || at.weak}
	}
	if r.tail != nil {
		tail := r.tail(rest)
		if tail < 0 {
			return span{}
		}
		n += tail
	}
	return span{start: r.shown, end: n, weak: r.weak}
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

// run returns the length of the run of members at the start of p, up to longestToken.
func (c *class) run(p []byte) int {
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
	hex       = newClass(digits + "abcdefABCDEF")
	dotted    = newClass(upper + lower + digits + "-_.")
	alnum     = newClass(upper + lower + digits)
	base64url = newClass(upper + lower + digits + "-_")
	base64    = newClass(upper + lower + digits + "+/=")
)

func atLeast(length int, c *class) func([]byte) int {
	return func(rest []byte) int {
		if n := c.run(rest); n >= length {
			return n
		}
		return -1
	}
}

func generatedTail(length int, c *class) func([]byte) int {
	return func(rest []byte) int {
		if n := c.run(rest); n >= length && generated(string(rest[:n])) {
			return n
		}
		return -1
	}
}

func exactly(length int, c *class) func([]byte) int {
	return func(rest []byte) int {
		if c.run(rest[:min(len(rest), length+1)]) == length {
			return length
		}
		return -1
	}
}

func jwtTail(rest []byte) int {
	const longestHeader = 1 << 10
	rest = rest[:min(len(rest), longestToken)]
	n := base64url.run(rest[:min(len(rest), longestHeader)])
	if !bytes.HasPrefix(rest[n:], []byte(".eyJ")) {
		return -1
	}
	n += 1 + base64url.run(rest[n+1:])
	if !bytes.HasPrefix(rest[n:], []byte(".")) {
		return -1
	}
	return n + 1 + base64url.run(rest[n+1:])
}
