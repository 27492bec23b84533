package transcript

import "hash/maphash"

// Tokens counts tokens. Input excludes cached tokens; Output includes reasoning.
type Tokens struct {
	Input      int64 `json:"input"`
	Output     int64 `json:"output"`
	CacheRead  int64 `json:"cacheRead"`
	CacheWrite int64 `json:"cacheWrite"`
}

// Plus returns the sum of t and u.
func (t Tokens) Plus(u Tokens) Tokens {
	return Tokens{t.Input + u.Input, t.Output + u.Output, t.CacheRead + u.CacheRead, t.CacheWrite + u.CacheWrite}
}

// Total is the sum of the four counts.
func (t Tokens) Total() int64 { return t.Input + t.Output + t.CacheRead + t.CacheWrite }

// since returns what a running total has gained. A total that fell has started again.
func (t Tokens) since(before Tokens) Tokens {
	if t.Total() < before.Total() {
		return t
	}
	return Tokens{
		Input:      max(t.Input-before.Input, 0),
		Output:     max(t.Output-before.Output, 0),
		CacheRead:  max(t.CacheRead-before.CacheRead, 0),
		CacheWrite: max(t.CacheWrite-before.CacheWrite, 0),
	}
}

// inclusive normalises counts whose input includes the cached tokens.
func inclusive(input, output, cacheRead, cacheWrite int64) Tokens {
	return Tokens{max(input-cacheRead-cacheWrite, 0), output, cacheRead, cacheWrite}
}

// Usage is what one model used.
type Usage struct {
	Model  string
	Tokens Tokens
	// CostUSD is the CLI's own figure, and set only if Reported.
	CostUSD  float64
	Reported bool
}

// charge is a Charge as one file has it.
type charge struct {
	Usage
	// step is the last step that the call produced.
	step int32
	// id is a hash of the call's id, or zero.
	id uint64
}

// ledger counts each model call once, however often the file repeats it.
type ledger struct {
	charges chunks[charge]
	byID    map[uint64]int32
	// settled counts the charges that a closing report has confirmed.
	settled int
}

var seed = maphash.MakeSeed()

// hash stands in for an id in maps, which then hold no pointers and little memory. No id gives zero.
func hash(id []byte) uint64 {
	if len(id) == 0 {
		return 0
	}
	return maphash.Bytes(seed, id) | 1
}

func (l *ledger) add(c charge) {
	// A repeat mostly follows its original, so the last charge is tried before the large and slower map.
	i := int32(l.charges.len - 1)
	seen := c.id != 0
	if seen && (i < 0 || l.charges.at(int(i)).id != c.id) {
		i, seen = l.byID[c.id]
	}
	if seen {
		old := l.charges.at(int(i))
		old.step = max(old.step, c.step)
		if c.Tokens.Output >= old.Tokens.Output {
			old.Usage = c.Usage
		}
		return
	}
	if c.id != 0 {
		if l.byID == nil {
			l.byID = map[uint64]int32{}
		}
		l.byID[c.id] = int32(l.charges.len)
	}
	l.charges.add(c)
}

// reopen drops the charges after the first n, which a closing report is about to replace.
func (l *ledger) reopen(n int) {
	l.charges.truncate(n)
	clear(l.byID)
}
