package engine

import (
	"time"

	"phax.dev/phax/exec/fault"
	"phax.dev/phax/exec/run/state"
)

// wait is a node's wait for a usage limit, since its last call that finished.
type wait struct {
	since time.Time
	// overdue counts the limits that were said to have ended already.
	overdue int
}

// endOf notes that a node has hit a limit, and returns when the provider is worth another try.
func (d *Driver) endOf(id string, limit state.LimitHit) time.Time {
	backoff := time.Duration(d.Spec().Config.Agent.Backoff)
	now := time.Now()
	if d.waits[id] == nil {
		d.waits[id] = &wait{since: now}
	}
	switch {
	case limit.Until.IsZero():
		// The CLI did not say when, and a usage limit lasts far longer than an overload.
		return now.Add(60 * backoff)
	case limit.Until.Before(now):
		// The clocks differ, and trying again at once would only spin.
		d.waits[id].overdue++
		return now.Add(backoff << min(d.waits[id].overdue-1, 8))
	}
	return limit.Until
}

// awaitProvider queues a node again as soon as one of its providers is free, or fails it if that is too far off.
func (d *Driver) awaitProvider(id string) {
	sig := state.Signal{Node: id, Try: d.journal.Run.Node(id).Try, Event: state.LimitLifted{}}
	phase := d.maker.phase(id)
	route, until, err := d.choose(phase, phase.Choice, "")
	if err != nil || until.IsZero() {
		d.sendAt(time.Now(), sig)
		return
	}
	if stop := d.waitIsInVain(id, route.Provider, until); stop != nil {
		sig.Event = state.NodeFailed{Error: stop}
		d.sendAt(time.Now(), sig)
		return
	}
	d.sendAt(until, sig)
}

// waitIsInVain returns the stop for a node that should not wait until a provider's limit ends, or nil.
func (d *Driver) waitIsInVain(id, provider string, until time.Time) *fault.Error {
	waited, limits := d.waits[id], d.Spec().Config.Agent
	switch {
	case waited.overdue > limits.Retries:
		const overdue = "%s is still at its usage limit, past the time that it gave for the reset"
		return fault.New(fault.Limit, overdue, provider)
	case until.Sub(waited.since) > time.Duration(limits.MaxWait):
		return fault.New(fault.Limit, "%s is at its usage limit until %s, which is past agent.maxWait (%s)",
			provider, until.Local().Format("Jan 2 15:04 MST"), limits.MaxWait)
	}
	return nil
}

// sendAt dispatches sig at a time on the wall clock, which unlike a timer goes on while a laptop sleeps.
func (d *Driver) sendAt(when time.Time, sig state.Signal) {
	// Rounding drops the reading of the monotonic clock.
	when = when.Round(0)
	time.AfterFunc(min(time.Until(when), time.Minute), func() {
		if time.Now().Before(when) {
			d.sendAt(when, sig)
		} else {
			d.dispatch(sig)
		}
	})
}
