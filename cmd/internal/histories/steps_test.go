package histories

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
)

// action is a kind of thing that people do. It reports false, having changed nothing, if it is not possible now.
type action struct {
	name   string
	weight int
	do     func(*history) bool
}

// changes happen between runs.
var changes = []action{
	{"add", 5, (*history).addPhase},
	{"prompt", 3, (*history).editPrompt},
	{"rename", 2, (*history).renamePhase},
	{"remove", 2, (*history).removePhase},
	{"undo", 4, (*history).undoPlanEdit},
	{"gate", 3, (*history).editGate},
	{"track", 1, (*history).trackPlan},
	{"unrelated", 4, (*history).commitUnrelated},
	{"near", 9, (*history).editNearTask},
	{"red", 7, (*history).addRule},
	{"green", 7, (*history).removeRule},
	{"switch", 6, (*history).switchBranch},
	{"back", 5, (*history).goBack},
	{"clash", 12, (*history).clashWithMend},
	{"push", 4, (*history).push},
	{"land", 18, (*history).land},
	{"revert", 20, (*history).revert},
	{"reword", 8, (*history).rewordLanded},
	{"move", 14, (*history).moveLanded},
	{"takeback", 12, (*history).takeBack},
	{"archive", 2, (*history).archive},
	{"gc", 3, (*history).collectGarbage},
	{"forget", 2, (*history).deleteState},
}

// starts are the ways to start phax.
var starts = []action{
	{"run", 15, (*history).run},
	{"force", 1, (*history).force},
	{"trap", 12, (*history).provokeUndo},
	{"kill", 4, (*history).kill},
}

func findAction(name string) (action, bool) {
	all := slices.Concat(changes, starts)
	at := slices.IndexFunc(all, func(a action) bool { return a.name == name })
	if at < 0 {
		return action{}, false
	}
	return all[at], true
}

// step is an action with a seed for its own choices, so that it keeps its meaning when others are left out.
type step struct {
	action string
	seed   uint64
}

func formatSteps(steps []step) string {
	var words []string
	for _, s := range steps {
		words = append(words, fmt.Sprint(s.action, ".", s.seed))
	}
	return strings.Join(words, " ")
}

func parseSteps(text string) ([]step, error) {
	var steps []step
	for word := range strings.FieldsSeq(text) {
		name, number, _ := strings.Cut(word, ".")
		seed, err := strconv.ParseUint(number, 10, 64)
		if _, known := findAction(name); !known || err != nil {
			return nil, fmt.Errorf("%q is no step", word)
		}
		steps = append(steps, step{name, seed})
	}
	return steps, nil
}

// take carries out a step, and reports whether it was possible.
func (h *history) take(s step) bool {
	chosen, _ := findAction(s.action)
	h.random = rand.New(rand.NewPCG(s.seed, 0))
	// The step is listed first, so that the one that fails is listed too.
	h.steps = append(h.steps, s)
	h.minute = len(h.steps)
	if chosen.do(h) {
		return true
	}
	h.steps = h.steps[:len(h.steps)-1]
	return false
}

func replaying(steps []step) func(*history) {
	return func(h *history) {
		for _, s := range steps {
			h.take(s)
		}
	}
}

const (
	rounds    = 8
	stepSeeds = 1000
)

// drawing makes up a history as it goes: a plan, and then rounds of a few changes and a start of phax.
func drawing(seed uint64) func(*history) {
	return func(h *history) {
		random := rand.New(rand.NewPCG(seed, 1))
		take := func(name string) bool { return h.take(step{name, random.Uint64N(stepSeeds)}) }
		takeOneOf := func(actions []action) {
			for taken := false; !taken; {
				taken = take(drawAction(random, actions))
			}
		}
		favoured := withFavourites(random, changes)
		for range 2 + random.IntN(3) {
			take("add")
		}
		if random.IntN(2) == 0 {
			take("track")
		}
		for round := range rounds {
			for range min(round, 1) + random.IntN(3) {
				takeOneOf(favoured)
			}
			takeOneOf(starts)
		}
		if h.unfinished {
			take("run")
		}
	}
}

// withFavourites makes a few actions much likelier. A fault often needs the same few several times in a row.
func withFavourites(random *rand.Rand, actions []action) []action {
	actions = slices.Clone(actions)
	for i := range actions {
		actions[i].weight *= pick(random, []int{1, 1, 1, 6})
	}
	return actions
}

func drawAction(random *rand.Rand, actions []action) string {
	var lots []string
	for _, a := range actions {
		lots = append(lots, slices.Repeat([]string{a.name}, a.weight)...)
	}
	return pick(random, lots)
}

func pick[T any](random *rand.Rand, from []T) T { return from[random.IntN(len(from))] }

// pickWhere picks among the items that fit, and reports whether there is one.
func pickWhere[T any](random *rand.Rand, from []T, fits func(T) bool) (T, bool) {
	fitting := slices.DeleteFunc(slices.Clone(from), func(item T) bool { return !fits(item) })
	if len(fitting) == 0 {
		var none T
		return none, false
	}
	return pick(random, fitting), true
}
