package providers

import "phax.dev/phax/eval/dag"

// Usage counts tokens and money. Input excludes cached tokens; Output includes reasoning.
type Usage struct {
	Input      int64   `json:"input"`
	Output     int64   `json:"output"`
	CacheRead  int64   `json:"cacheRead"`
	CacheWrite int64   `json:"cacheWrite"`
	CostUSD    float64 `json:"costUSD"`
}

// Plus returns the sum of u and v.
func (u Usage) Plus(v Usage) Usage {
	return Usage{
		Input:      u.Input + v.Input,
		Output:     u.Output + v.Output,
		CacheRead:  u.CacheRead + v.CacheRead,
		CacheWrite: u.CacheWrite + v.CacheWrite,
		CostUSD:    u.CostUSD + v.CostUSD,
	}
}

// At returns u with the cost of its tokens at the given price.
func (u Usage) At(p dag.Price) Usage {
	// Prices are for a million tokens.
	microUSD := float64(u.Input)*p.Input +
		float64(u.Output)*p.Output +
		float64(u.CacheRead)*p.CacheRead +
		float64(u.CacheWrite)*p.CacheWrite
	u.CostUSD = microUSD / 1e6
	return u
}

// Since returns what a running total has gained over an earlier reading. A total
// that has shrunk was started again, and counts whole.
func (u Usage) Since(v Usage) Usage {
	if u.Input < v.Input || u.Output < v.Output || u.CacheRead < v.CacheRead || u.CacheWrite < v.CacheWrite {
		return u
	}
	return Usage{
		Input:      u.Input - v.Input,
		Output:     u.Output - v.Output,
		CacheRead:  u.CacheRead - v.CacheRead,
		CacheWrite: u.CacheWrite - v.CacheWrite,
		CostUSD:    max(0, u.CostUSD-v.CostUSD),
	}
}
