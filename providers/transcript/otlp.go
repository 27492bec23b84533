package transcript

import (
	"cmp"
	"time"
)

// otlp is OpenTelemetry traces as JSON: one envelope, one a line, or an array of them.
var otlp = &Format{Name: "otlp", detect: isOTLP, parser: func() parser { return &spans{} }}

func isOTLP(v *value) bool { return resourceSpans(v) != nil }

func resourceSpans(envelope *value) *value {
	if envelope.Exists("batches", "0", "resource") || envelope.Exists("batches", "0", "scopeSpans") {
		return envelope.Get("batches")
	}
	return first(envelope, "resourceSpans", "resource_spans")
}

// span is what JSON and protobuf have in common. Every attribute is kept as text.
type span struct {
	id, trace, parent, name string
	start, end              int64
	failed                  bool
	message                 string
	attributes              attributes
	events                  []event
}

type event struct {
	name       string
	attributes attributes
}

type spans struct {
	nodes []*node
	seen  map[string]bool
}

func (s *spans) record(v *value, out *output) {
	if !isOTLP(v) {
		out.unknown = typeName(v)
	}
	for _, resource := range resourceSpans(v).GetArray() {
		for _, scope := range first(resource, "scopeSpans", "scope_spans", "instrumentationLibrarySpans").GetArray() {
			for _, one := range scope.GetArray("spans") {
				s.add(spanFromJSON(one), out)
			}
		}
	}
}

// add keeps a span once, though an exporter that retries sends it twice.
func (s *spans) add(one span, out *output) {
	if s.seen == nil {
		s.seen = map[string]bool{}
	}
	if id := one.trace + one.id; one.id == "" || !s.seen[id] {
		s.seen[id] = true
		s.nodes = append(s.nodes, one.node())
		out.session = cmp.Or(out.session, one.attributes["gen_ai.conversation.id"])
	}
}

func (s *spans) finish(out *output) { flatten(s.nodes, out) }

func spanFromJSON(v *value) span {
	s := span{
		id:         str(first(v, "spanId", "span_id")),
		trace:      str(first(v, "traceId", "trace_id")),
		parent:     str(first(v, "parentSpanId", "parent_span_id")),
		name:       str(v, "name"),
		start:      count(first(v, "startTimeUnixNano", "start_time_unix_nano")),
		end:        count(first(v, "endTimeUnixNano", "end_time_unix_nano")),
		failed:     count(v, "status", "code") == statusError || is(v.Get("status"), "code", "STATUS_CODE_ERROR"),
		message:    str(v, "status", "message"),
		attributes: attributesFromJSON(v.GetArray("attributes")),
	}
	for _, e := range v.GetArray("events") {
		s.events = append(s.events, event{str(e, "name"), attributesFromJSON(e.GetArray("attributes"))})
	}
	return s
}

const statusError = 2

func attributesFromJSON(pairs []*value) attributes {
	all := make(attributes, len(pairs))
	for _, pair := range pairs {
		all[str(pair, "key")] = anyFromJSON(pair.Get("value")).text
	}
	return all
}

func anyFromJSON(v *value) anyValue {
	if array := first(v, "arrayValue", "array_value"); array != nil {
		var items []anyValue
		for _, item := range array.GetArray("values") {
			items = append(items, anyFromJSON(item))
		}
		return anyList(items)
	}
	if object := first(v, "kvlistValue", "kvlist_value"); object != nil {
		var fields []anyValue
		for _, pair := range object.GetArray("values") {
			fields = append(fields, anyField(str(pair, "key"), anyFromJSON(pair.Get("value"))))
		}
		return anyObject(fields)
	}
	scalar := first(v, "intValue", "int_value", "doubleValue", "double_value", "boolValue", "bool_value")
	if scalar != nil {
		return anyValue{literal(scalar), true}
	}
	return anyValue{text: str(first(v, "stringValue", "string_value"))}
}

func unixNano(n int64) time.Time {
	if n <= 0 {
		return time.Time{}
	}
	return time.Unix(0, n).UTC()
}
