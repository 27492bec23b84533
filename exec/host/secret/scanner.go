package secret

import "bytes"

const (
	// keyHeader ends both the first and the last line of a PEM private key.
	keyHeader = "PRIVATE KEY-----"
	// keyLineGap is how much may lie between two lines of a key: escapes, indentation,
	// line numbers or encryption headers.
	keyLineGap = 120
	// keyLineMin is the shortest run that counts as a line of a key.
	keyLineMin = 24
	// lookBehind is how much text before a match decides on it.
	lookBehind = 32
)

// scanner finds secrets in one text, which may come in pieces. No match spans lines.
type scanner struct {
	*Masker
	// sureOnly passes over weak secrets and placeholders.
	sureOnly bool
	// keyGap is positive within a private key: how far off its next line may start.
	keyGap int
}

// scan reports the secrets that start in text[from:to], and returns where it stopped.
func (s *scanner) scan(text []byte, from, to int, report func(kind string, start, end int)) int {
	i := from
	for i < to {
		if s.keyGap > 0 {
			if n := keyLine(text, i); n > 0 {
				report(privateKey, i, i+n)
				i += n
				s.keyGap = keyLineGap
				continue
			}
			s.keyGap--
		} else {
			i = s.skip(text, i, to)
			if i == to {
				break
			}
		}
		r, at := s.match(text, i)
		switch {
		case r == nil:
			i++
			continue
		case r.kind != privateKey:
			report(r.kind, at.start+escapeLeft(text, at.start), at.end)
		case bytes.Contains(text[max(0, i-lookBehind):i], []byte("-----END")):
			s.keyGap = 0
		default:
			s.keyGap = keyLineGap
		}
		i = at.end
	}
	return i
}

// skip returns the first place in text[i:to] where a rule may start, or to.
func (m *Masker) skip(text []byte, i, to int) int {
	for end := min(to, len(text)-3); i < end; i++ {
		if m.starts[hash(text[i:i+4])] {
			return i
		}
	}
	return to
}

// match returns the rule with the longest match at text[i:], if any, and where its secret lies.
func (s *scanner) match(text []byte, i int) (*rule, span) {
	r, at := s.longest(text, i)
	if r != nil && at.start > i {
		// What was announced may be a known value, with characters that would else end it.
		if inner, whole := s.longest(text, at.start); inner != nil && inner.kind != privateKey && whole.end >= at.end {
			return inner, span{start: at.start, end: whole.end}
		}
	}
	return r, at
}

func (s *scanner) longest(text []byte, i int) (best *rule, at span) {
	rest := text[i:]
	if len(rest) < 4 {
		return nil, at
	}
	rules := s.rules[hash(rest)]
	for k := range rules {
		r := &rules[k]
		n := len(r.prefix)
		if len(rest) < n || string(rest[:n]) != r.prefix || r.word && !startsWord(text, i) {
			continue
		}
		found := r.find(rest)
		if found.end == 0 || i+found.end <= at.end {
			continue
		}
		if s.sureOnly && (found.weak || placeholder(string(rest[found.start:found.end]))) {
			continue
		}
		best = r
		at = span{start: i + found.start, end: i + found.end}
	}
	return best, at
}

// keyLine returns the length of the line of key material at text[i:], or zero.
func keyLine(text []byte, i int) int {
	if escapeLeft(text, i) > 0 {
		return 0
	}
	line := text[i : i+base64.run(text[i:])]
	if len(line) < keyLineMin || !bytes.ContainsAny(line, lower) {
		return 0
	}
	// A short run of nothing but letters is more likely a name.
	if len(line) < 2*keyLineMin && !bytes.ContainsAny(line, digits+"+/") {
		return 0
	}
	return len(line)
}

// startsWord also counts the place after an escape such as \n, or after a colour code.
func startsWord(text []byte, i int) bool {
	if i == 0 || !alnum[text[i-1]] || escapeLeft(text, i-1) > 0 {
		return true
	}
	before, colour := bytes.CutSuffix(text[max(0, i-lookBehind):i], []byte("m"))
	return colour && bytes.HasSuffix(bytes.TrimRight(before, digits+";"), []byte("["))
}

// escapeLeft returns how many bytes from text[i] on belong to a JSON escape that began
// before it. Masking those would break the escape.
func escapeLeft(text []byte, i int) int {
	for at := i - 1; at >= max(0, i-len(`\u123`)); at-- {
		if text[at] != '\\' {
			continue
		}
		run := text[max(0, at-lookBehind) : at+1]
		if slashes := len(run) - len(bytes.TrimRight(run, `\`)); slashes%2 == 0 {
			return 0
		}
		if text[at+1] == 'u' {
			return at + len(`\u1234`) - i
		}
		return max(0, at+len(`\n`)-i)
	}
	return 0
}
