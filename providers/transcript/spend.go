package transcript

import (
	"encoding/json"
	"iter"
	"math"
	"slices"
	"strings"
)

// Price returns what tokens cost on a model, or false if that is not known.
type Price func(model string, tokens Tokens) (usd float64, known bool)

// Spend is tokens and their cost, in all and by model.
type Spend struct {
	Tokens Counts `json:"tokens"`
	// CostUSD is nil unless every model that was used has a price.
	CostUSD *float64   `json:"costUSD"`
	Models  []ModelUse `json:"models"`
}

// ModelUse is one model's share.
type ModelUse struct {
	Model   string   `json:"model"`
	Tokens  Counts   `json:"tokens"`
	CostUSD *float64 `json:"costUSD"`
}

// Counts are tokens that a file may not have given.
type Counts struct {
	Tokens
	Known bool
}

// MarshalJSON implements json.Marshaler.
func (c Counts) MarshalJSON() ([]byte, error) {
	if !c.Known {
		return []byte(`{"input":null,"output":null,"cacheRead":null,"cacheWrite":null}`), nil
	}
	return json.Marshal(c.Tokens)
}

// Tally adds up usage by model.
type Tally struct {
	usage []Usage
	at    map[tallyKey]int
	last  int
}

type tallyKey struct {
	model    string
	reported bool
}

// Add counts u.
func (t *Tally) Add(u Usage) {
	if len(t.usage) == 0 || t.usage[t.last].Model != u.Model || t.usage[t.last].Reported != u.Reported {
		key := tallyKey{u.Model, u.Reported}
		var seen bool
		t.last, seen = t.at[key]
		if !seen {
			if t.at == nil {
				t.at = map[tallyKey]int{}
			}
			t.last = len(t.usage)
			t.at[key] = len(t.usage)
			t.usage = append(t.usage, Usage{Model: u.Model, Reported: u.Reported})
		}
	}
	sum := &t.usage[t.last]
	sum.Tokens = sum.Tokens.Plus(u.Tokens)
	sum.CostUSD += u.CostUSD
}

// Spend prices the tally. It asks price only for what the CLI did not price itself; with nil it gives no costs.
func (t *Tally) Spend(price Price) Spend {
	spend := Spend{Models: []ModelUse{}}
	byModel := func(a, b Usage) int { return strings.Compare(a.Model, b.Model) }
	sorted := slices.SortedFunc(slices.Values(t.usage), byModel)
	for n, u := range sorted {
		known := price != nil
		if known && !u.Reported && u.Tokens.Total() > 0 {
			u.CostUSD, known = price(u.Model, u.Tokens)
		}
		if n == 0 {
			spend.CostUSD = new(0.0)
		}
		if n == 0 || u.Model != sorted[n-1].Model {
			spend.Models = append(spend.Models, ModelUse{Model: u.Model, CostUSD: new(0.0)})
		}
		model := &spend.Models[len(spend.Models)-1]
		model.Tokens = Counts{model.Tokens.Plus(u.Tokens), true}
		model.CostUSD = plusCost(model.CostUSD, u.CostUSD, known)
		spend.Tokens = Counts{spend.Tokens.Plus(u.Tokens), true}
		spend.CostUSD = plusCost(spend.CostUSD, u.CostUSD, known)
	}
	return spend
}

func plusCost(sum *float64, usd float64, known bool) *float64 {
	if sum == nil || !known {
		return nil
	}
	return new(math.Round((*sum+usd)*1e9) / 1e9)
}

// Charge is the usage of one model call, or of several that the file reports as one.
type Charge struct {
	Usage
	// Step is the last step that it paid for.
	Step int
	// ID, if not zero, is the same in each file that repeats the call, within one process.
	ID uint64
}

// Charges yields the usage of the slice.
func (t *Transcript) Charges() iter.Seq[Charge] {
	return func(yield func(Charge) bool) {
		counted := map[string]Tokens{}
		for n, f := range t.files {
			var total Tokens
			var model, masked string
			for k := range f.out.ledger.charges.len {
				raw := f.out.ledger.charges.at(k)
				c := Charge{Usage: raw.Usage, Step: t.startOf(n) + int(raw.step)}
				if f.format == Claude {
					c.ID = raw.id // a forked session copies its parent's messages
				}
				total = total.Plus(c.Tokens)
				if f.out.cumulative && f.out.session != "" {
					c.Tokens = total.since(counted[f.out.session])
					counted[f.out.session] = total
				}
				if c.Model != model {
					model = c.Model
					masked = t.options.Mask(c.Model)
				}
				c.Model = masked
				if t.inSlice(c.Step) && !yield(c) {
					return
				}
			}
		}
	}
}
