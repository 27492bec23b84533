package route

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"phax.dev/phax/eval/dag"
)

// Entry is a model with its place in the catalog.
type Entry struct {
	Provider string `json:"provider"`
	Family   string `json:"family"`
	dag.Model
}

// Catalog lists every model: Claude Code's first, and each family in its own order.
func Catalog(r dag.Routing) []Entry {
	ids := slices.DeleteFunc(slices.Sorted(maps.Keys(r.Providers)), func(id string) bool { return id == dag.Hub })
	var entries []Entry
	for _, id := range slices.Insert(ids, 0, dag.Hub) {
		families := r.Providers[id].Families
		for _, family := range slices.Sorted(maps.Keys(families)) {
			for _, model := range families[family].Models {
				entries = append(entries, Entry{id, family, model})
			}
		}
	}
	return entries
}

type catalog []Entry

func (c catalog) where(keep func(Entry) bool) catalog {
	return slices.DeleteFunc(slices.Clone(c), func(e Entry) bool { return !keep(e) })
}

func (c catalog) find(id string) (Entry, bool) {
	if i := slices.IndexFunc(c, func(e Entry) bool { return e.ID == id }); i >= 0 {
		return c[i], true
	}
	return Entry{}, false
}

// preferred returns a family's first model that is not deprecated. Some families
// have one id for each effort, so a model of the same version with that effort wins.
func (c catalog) preferred(family, effort string) (Entry, bool) {
	models := c.where(func(e Entry) bool { return e.Family == family })
	if active := models.where(func(e Entry) bool { return !e.Deprecated() }); len(active) > 0 {
		models = active
	}
	if len(models) == 0 {
		return Entry{}, false
	}
	for _, e := range models {
		if slices.Contains(e.Efforts, effort) && compareVersions(e.ID, models[0].ID) == 0 {
			return e, true
		}
	}
	return models[0], true
}

// request is a requested model, placed in the catalog.
type request struct {
	// Entry is the model itself or, for one that the catalog lacks, the one most like it.
	Entry
	id, effort, warning string
}

func (c catalog) request(r dag.Routing, choice dag.Choice) (request, error) {
	name := choice.Model
	if _, listed := c.find(name); !listed && r.Aliases[name] != "" {
		name = r.Aliases[name]
	}
	if e, ok := c.find(name); ok {
		return request{Entry: e, id: e.ID, effort: choice.Effort}, nil
	}
	if e, ok := c.preferred(name, choice.Effort); ok {
		return request{Entry: e, id: e.ID, effort: choice.Effort}, nil
	}
	if same := c.where(func(e Entry) bool { return undated(e.ID) == undated(name) }); len(same) > 0 {
		return request{Entry: same[0], id: name, effort: choice.Effort}, nil
	}
	if e, ok := c.predecessor(name); ok {
		e.Price = dag.Price{}
		warning := fmt.Sprintf("model %s is newer than the catalog; it is routed like %s", name, e.ID)
		return request{Entry: e, id: name, effort: choice.Effort, warning: warning}, nil
	}
	names := slices.Sorted(maps.Keys(r.Aliases))
	for _, e := range c {
		names = append(names, e.ID)
	}
	hint := suggest(choice.Model, names, "`phax agent models` lists the known ones")
	return request{}, fmt.Errorf("unknown model %q%s", choice.Model, hint)
}

// predecessor finds the model that id succeeds: the newest with the same words, or
// else the head of a family whose name id starts with and all of which is older.
func (c catalog) predecessor(id string) (Entry, bool) {
	words, _ := split(id)
	like := c.where(func(e Entry) bool { w, _ := split(e.ID); return slices.Equal(w, words) })
	if len(like) == 0 {
		kin := c.where(func(e Entry) bool {
			w, _ := split(e.ID)
			return len(w) < len(words) && slices.Equal(w, words[:len(w)])
		})
		like = c.where(func(e Entry) bool { return len(kin) > 0 && e.Family == kin[0].Family })
	}
	if len(like) == 0 {
		return Entry{}, false
	}
	newest := slices.MaxFunc(like, func(a, b Entry) int { return compareVersions(a.ID, b.ID) })
	return newest, compareVersions(id, newest.ID) > 0
}

// undated drops what marks a variant of a model: a context size such as [1m], or a date.
func undated(id string) string {
	id, _, _ = strings.Cut(id, "[")
	if i := len(id) - len("-20060102"); i > 0 && id[i] == '-' && strings.Trim(id[i+1:], "0123456789") == "" {
		return id[:i]
	}
	return id
}

// split separates an id's words from its version: gpt-5.6-sol is gpt sol, 5 6.
func split(id string) (words []string, version []int) {
	for part := range strings.FieldsFuncSeq(undated(id), func(r rune) bool { return r == '-' || r == '.' }) {
		if n, err := strconv.Atoi(part); err == nil {
			version = append(version, n)
		} else {
			words = append(words, part)
		}
	}
	return words, version
}

func compareVersions(a, b string) int {
	_, x := split(a)
	_, y := split(b)
	return slices.Compare(x, y)
}

// suggest ends a message with up to three of the names nearest to word, or else with otherwise.
func suggest(word string, names []string, otherwise string) string {
	var near []string
	for names = slices.Clone(names); len(near) < 3; {
		name := dag.Nearest(word, names)
		if name == "" {
			break
		}
		near = append(near, name)
		names = slices.DeleteFunc(names, func(n string) bool { return n == name })
	}
	if len(near) == 0 {
		return "; " + otherwise
	}
	return "; did you mean " + strings.Join(near, " or ") + "?"
}
