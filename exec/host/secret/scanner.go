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
	// keyGap is positive within a private key: how far off its next line may start.
	keyGap int
}

// scan reports the secrets that start in text[from:to], and returns where it stopped.
func (s *scanner) scan(text []byte, from, to int, report func(r rule, start, end int)) int {
	i := from
	for i < to {
		if s.keyGap > 0 {
			if n := keyLine(text, i); n > 0 {
				report(rule{kind: privateKey}, i, i+n)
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
		r, n := s.match(text, i)
		switch {
		case n == 0:
			i++
			continue
		case r.kind != privateKey:
			report(r, i+escapeLeft(text, i), i+n)
		case bytes.Contains(text[max(0, i-lookBehind):i], []byte("-----END")):
			s.keyGap = 0
		default:
			s.keyGap = keyLineGap
		}
		i += n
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

// match returns the longest match at text[i:], with its length.
func (m *Masker) match(text []byte, i int) (best rule, length int) {
	rest := text[i:]
	if len(rest) < 4 {
		return best, 0
	}
	for _, r := range m.rules[hash(rest)] {
		n := len(r.prefix)
		if len(rest) < n || string(rest[:n]) != r.prefix || r.word && !startsWord(text, i) {
			continue
		}
		if r.tail != nil {
			tail := r.tail(rest[n:])
			if tail < 0 {
				continue
			}
			n += tail
		}
		if n > length || n == length && best.weak {
			best, length = r, n
		}
	}
	return best, length
}

// keyLine returns the length of the line of key material at text[i:], or zero.
func keyLine(text []byte, i int) int {
	if escapeLeft(text, i) > 0 {
		return 0
	}
	line := text[i : i+base64.span(text[i:])]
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
