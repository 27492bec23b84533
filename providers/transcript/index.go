package transcript

import (
	"cmp"
	"slices"
)

// entry is a step without its text. It holds no pointer, so the collector never scans an index.
type entry struct {
	// offset and size locate the step's lines. For a held step, offset is its place in index.held.
	offset int64
	size   uint32
	// ordinal is the step's place among those of its line.
	ordinal uint32
	// nanos is the time, or zero.
	nanos int64
	// pair is the call's result or the result's call, or -1.
	pair               int32
	tool, model, agent uint32
	kind               Kind
	failed, fork       bool
	piece, held        bool
}

// index lists the steps of one file, with calls paired with their results.
type index struct {
	entries chunks[entry]
	// held has the steps that cannot be read again from one line.
	held  []Step
	names []string
	ids   map[string]uint32
	keys  map[uint64]int32
	// waiting holds the calls without a result, by id. Calls with no id queue under zero.
	waiting map[uint64][]int32
	mask    func(string) string
}

func newIndex(mask func(string) string) index {
	return index{
		names:   []string{""},
		ids:     map[string]uint32{},
		keys:    map[uint64]int32{},
		waiting: map[uint64][]int32{},
		mask:    mask,
	}
}

func (x *index) intern(name string) uint32 {
	if name == "" {
		return 0
	}
	id, ok := x.ids[name]
	if !ok {
		id = uint32(len(x.names))
		x.ids[name] = id
		x.names = append(x.names, x.mask(name))
	}
	return id
}

// add indexes the steps of one record. Without a line to read them from again, it holds their text.
func (x *index) add(drafts []draft, line Line) {
	for i := range drafts {
		d := &drafts[i]
		if d.repeat || x.extend(d, line) {
			continue
		}
		e := entry{
			offset: line.Offset, size: uint32(len(line.Bytes)), ordinal: uint32(i), pair: -1,
			tool: x.intern(d.Tool), model: x.intern(d.Model), agent: x.intern(d.Agent),
			kind: d.Kind, failed: d.Error, fork: d.Fork, piece: d.Piece, held: line.Bytes == nil,
		}
		if seconds := d.Time.Unix(); seconds > 0 && seconds < 1<<33 {
			e.nanos = d.Time.UnixNano()
		}
		if e.held {
			e.offset = int64(len(x.held))
			x.held = append(x.held, d.whole())
		}
		if !x.replace(d.key, e) {
			x.entries.add(e)
			x.link(int32(x.entries.len-1), d.CallID)
		}
	}
}

// extend joins a piece of a streamed message to the pieces before it.
func (x *index) extend(d *draft, line Line) bool {
	if !d.Piece || x.entries.len == 0 {
		return false
	}
	last := x.entries.at(x.entries.len - 1)
	size := line.Offset + int64(len(line.Bytes)) - last.offset
	if !last.piece || last.kind != d.Kind || size > MaxLine {
		return false
	}
	last.size = uint32(size)
	if last.held {
		x.held[last.offset].Text += d.whole().Text
	}
	return true
}

func (x *index) replace(key string, e entry) bool {
	if key == "" {
		return false
	}
	id := hash([]byte(key))
	i, seen := x.keys[id]
	if !seen {
		x.keys[id] = int32(x.entries.len)
		return false
	}
	old := x.entries.at(int(i))
	e.pair = old.pair
	e.tool = cmp.Or(e.tool, old.tool)
	e.fork = old.fork
	*old = e
	return true
}

func (x *index) link(i int32, callID string) {
	e := x.entries.at(int(i))
	id := hash([]byte(callID))
	if e.kind == ToolCall {
		x.waiting[id] = append(x.waiting[id], i)
	}
	calls := x.waiting[id]
	if e.kind != ToolResult || len(calls) == 0 {
		return
	}
	// An id that is used again belongs to its latest call. Without ids, results come in order.
	call := calls[len(calls)-1]
	switch {
	case id == 0:
		call = calls[0]
		x.waiting[id] = calls[1:]
	case len(calls) == 1:
		delete(x.waiting, id)
	default:
		x.waiting[id] = calls[:len(calls)-1]
	}
	other := x.entries.at(int(call))
	other.pair = i
	e.pair = call
	e.tool = other.tool
}

func (x *index) head(i int) Step {
	e := x.entries.at(i)
	return Step{
		Kind:  e.kind,
		Time:  unixNano(e.nanos),
		Model: x.names[e.model],
		Agent: x.names[e.agent],
		Tool:  x.names[e.tool],
		Error: e.failed,
		Fork:  e.fork,
	}
}

// Skip counts the lines that were left out for one reason.
type Skip struct {
	File   string `json:"file"`
	Reason string `json:"reason"`
	Count  int    `json:"count"`
	// Lines are the first few.
	Lines []int `json:"lines"`
}

const maxReasons, maxSkipLines = 100, 10

func addSkip(skips []Skip, reason string, line int) []Skip {
	find := func() int { return slices.IndexFunc(skips, func(s Skip) bool { return s.Reason == reason }) }
	i := find()
	if i < 0 && len(skips) >= maxReasons {
		reason = "other unknown records"
		i = find()
	}
	if i < 0 {
		i = len(skips)
		skips = append(skips, Skip{Reason: reason})
	}
	skips[i].Count++
	if skips[i].Count <= maxSkipLines {
		skips[i].Lines = append(skips[i].Lines, line)
	}
	return skips
}
