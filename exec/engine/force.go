package engine

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"phax.dev/phax/exec/repo/record"
	"phax.dev/phax/exec/run/state"
	"phax.dev/phax/exec/run/store"
)

// newForceToken returns a token that no work has yet. It is a stamp of the time. If earlier has yet to finish
// what was forced before, the stamp of that comes first, and a plus sign: the way back leads past both.
func newForceToken(earlier *state.Run) string {
	now := store.Stamp(time.Now())
	var tokens []string
	for _, v := range earlier.Decided() {
		tokens = append(tokens, v.Force)
	}
	if since, ok := forcedSince(tokens...); ok {
		return store.Stamp(since) + "+" + now
	}
	return now
}

// forcedSince returns the earliest time that any of the tokens names.
func forcedSince(tokens ...string) (since time.Time, ok bool) {
	for _, token := range tokens {
		stamp, _, _ := strings.Cut(token, "+")
		if when, named := store.ParseStamp(stamp); named && (!ok || when.Before(since)) {
			since = when
			ok = true
		}
	}
	return since, ok
}

// callsOff reports whether the request restores work from before a token was given out.
func (req Request) callsOff(token string) bool {
	given, ok := store.ParseStamp(token[strings.LastIndex(token, "+")+1:])
	return ok && !req.Restore.IsZero() && !given.Before(req.Restore)
}

// forcedNodes returns the nodes that a run has yet to do again.
func forcedNodes(run *state.Run) (ids []string) {
	for _, v := range run.Decided() {
		if v.Force != "" {
			ids = append(ids, v.ID)
		}
	}
	return ids
}

// WayBack returns the command that leads from a run which has not finished what was forced or
// reset to the work that had passed before, or "" if there is none. Drive must have returned.
func (d *Driver) WayBack() string {
	run := d.State()
	if run.State == state.Waiting {
		return ""
	}
	tokens := d.forceTokens()
	since, ok := forcedSince(slices.Collect(maps.Values(tokens))...)
	if !ok {
		return ""
	}
	resultOf := func(id string) state.Result { return *cmp.Or(run.Node(id).Result, &state.Result{}) }
	for id := range tokens {
		// The run's own stop matters more than a record that cannot be read, which only costs this hint.
		latest, _ := record.Find(d.engine.Repo, d.maker.job(run.Node(id).Vertex, resultOf).RecordName())
		if passed, _ := d.engine.workAt(latest, since); passed != nil {
			return run.Spec.Command + " --restore " + store.Stamp(since)
		}
	}
	return ""
}

// forceTokens returns the token of each node that this run was to do again, whether it has or not.
func (d *Driver) forceTokens() map[string]string {
	tokens := map[string]string{}
	signals, _ := d.engine.Store.History(d.Spec().Name)
	for _, sig := range signals {
		switch event := sig.Event.(type) {
		case state.RunStarted:
			for _, v := range event.Graph {
				tokens[v.ID] = v.Force
			}
		case state.PhaseReset:
			tokens[sig.Node] = event.Force
		}
	}
	maps.DeleteFunc(tokens, func(id, token string) bool { return token == "" || d.State().Node(id) == nil })
	return tokens
}
