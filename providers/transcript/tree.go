package transcript

import (
	"cmp"
	"slices"
	"time"
)

// node is a LangSmith run or an OpenTelemetry span: a model call, a tool run, or just structure.
type node struct {
	id, trace, parentID string
	start, end          time.Time
	model               string
	// input is the history that a model was given, and output its reply.
	input, output []Step
	tokens        *Tokens
	// call is set for a tool run, and result once it has ended.
	call, result *Step
	failure      string

	parent *node
	// Wrappers repeat the usage and the reply of the calls inside them.
	wrapsUsage, wrapsReply, wrapsTool bool
}

// maxDepth bounds a walk to the root, which a file can make circular.
const maxDepth = 200

// collect returns the steps that read adds, with their text.
func collect(read func(*output)) []Step {
	var out output
	read(&out)
	steps := make([]Step, len(out.drafts))
	for i, d := range out.drafts {
		steps[i] = d.whole()
	}
	return steps
}

// flatten tells a tree of nodes as one conversation, in which nothing is said twice.
func flatten(nodes []*node, out *output) {
	slices.SortStableFunc(nodes, func(a, b *node) int { return a.start.Compare(b.start) })
	byID := make(map[string]*node, len(nodes))
	for _, n := range nodes {
		byID[n.trace+n.id] = n
	}
	for _, n := range nodes {
		if n.parentID != "" {
			n.parent = byID[n.trace+n.parentID]
		}
	}
	agents := make([]string, len(nodes))
	for i, n := range nodes {
		agents[i] = n.markWrappers()
	}
	h := history{
		out:     out,
		said:    map[said]int{},
		calls:   map[string]int{},
		results: map[string]int{},
		open:    map[string][]int{},
	}
	for i, n := range nodes {
		out.agent = agents[i]
		out.time = n.start
		out.model = cmp.Or(n.model, out.model)
		if n.call == nil {
			h.modelCall(n)
		} else if !n.wrapsTool {
			h.toolRun(n)
		}
	}
}

// markWrappers marks the nodes around n, and returns the tool that n runs inside, if any.
func (n *node) markWrappers() string {
	for p, depth := n.parent, 0; p != nil && depth < maxDepth; p, depth = p.parent, depth+1 {
		if p.call != nil {
			if n.call == nil || n.call.Tool != p.call.Tool {
				return p.call.Tool
			}
			p.wrapsTool = true
		}
		p.wrapsUsage = p.wrapsUsage || n.tokens != nil
		p.wrapsReply = p.wrapsReply || len(n.output) > 0
	}
	return ""
}

type said struct {
	kind Kind
	text string
}

// history knows what has been told, since each model call is given all of it again.
type history struct {
	out   *output
	said  map[said]int
	trace string
	// calls and results give the place of a step by call id; open lists the calls without a result, by tool.
	calls, results map[string]int
	open           map[string][]int
}

func (h *history) modelCall(n *node) {
	if !n.wrapsReply {
		times := map[said]int{}
		for i, step := range n.input {
			key := said{step.Kind, step.Text}
			times[key]++
			_, called := h.calls[step.CallID]
			at, answered := h.results[step.CallID]
			switch {
			case step.Kind == ToolCall && called:
			case step.Kind == ToolResult && answered:
				h.out.drafts[at].Text = cmp.Or(h.out.drafts[at].Text, step.Text)
			case step.CallID != "" || times[key] > h.said[key],
				step.Kind == User && i == len(n.input)-1 && n.trace != h.trace:
				h.tell(step)
			}
		}
		if len(n.input) > 0 {
			h.trace = n.trace
		}
		h.out.time = cmp.Or(n.end, n.start)
		for _, step := range n.output {
			h.tell(step)
		}
	}
	if n.failure != "" {
		h.out.note(Notice, n.failure, true)
	}
	if n.tokens != nil && !n.wrapsUsage {
		h.out.spend(nil, *n.tokens)
	}
}

func (h *history) toolRun(n *node) {
	call := *n.call
	at, known := h.calls[call.CallID]
	if _, answered := h.results[call.CallID]; answered {
		known = false
	}
	if open := h.open[call.Tool]; call.CallID == "" && len(open) > 0 {
		at = open[0]
		known = true
	}
	if known {
		call.CallID = h.out.drafts[at].CallID
	} else {
		h.tell(call)
	}
	if n.result != nil {
		h.out.time = cmp.Or(n.end, n.start)
		n.result.CallID = call.CallID
		n.result.Tool = call.Tool
		h.tell(*n.result)
	}
}

func (h *history) tell(step Step) {
	at := len(h.out.drafts)
	d := h.out.add(step.Kind, nil)
	d.Text = step.Text
	d.Tool = step.Tool
	d.CallID = step.CallID
	d.Error = step.Error
	h.said[said{step.Kind, step.Text}]++
	switch step.Kind {
	case ToolCall:
		h.open[step.Tool] = append(h.open[step.Tool], at)
		if step.CallID != "" {
			h.calls[step.CallID] = at
			delete(h.results, step.CallID)
		}
	case ToolResult:
		if call, ok := h.calls[step.CallID]; ok {
			d.Tool = h.out.drafts[call].Tool
			h.results[step.CallID] = at
		}
		open := h.open[d.Tool]
		isItsCall := func(call int) bool { return h.out.drafts[call].CallID == step.CallID }
		if i := slices.IndexFunc(open, isItsCall); i >= 0 {
			h.open[d.Tool] = slices.Delete(open, i, i+1)
		}
	}
}
