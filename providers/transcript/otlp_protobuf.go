package transcript

import (
	"encoding/binary"
	"encoding/hex"
	"iter"
	"math"
	"strconv"

	"google.golang.org/protobuf/encoding/protowire"
)

// otlpProtobuf is the spans of otlp in binary. It is not JSON, so readAll finds it by its first bytes.
var otlpProtobuf = &Format{Name: "otlp-protobuf", parser: otlp.parser}

// maybeProtobuf looks for the tag of resource_spans, and of a field of it. The
// collector's file exporter puts a four-byte length before each message.
func maybeProtobuf(head []byte) bool {
	if len(head) > 4 && head[0] == 0 {
		head = head[4:]
	}
	if len(head) == 0 || head[0] != 0x0a {
		return false
	}
	_, n := protowire.ConsumeVarint(head[1:])
	return n > 0 && len(head) > n+1 && (head[n+1] == 0x0a || head[n+1] == 0x12)
}

func (f *file) readProtobuf(data []byte) error {
	f.reset(otlpProtobuf)
	all := f.parser.(*spans)
	framed := data[0] == 0
	whole := true
	for len(data) > 0 {
		message := data
		data = nil
		if framed && len(message) >= 4 {
			end := min(4+int64(binary.BigEndian.Uint32(message)), int64(len(message)))
			message, data = message[4:end], message[end:]
		}
		for resource := range wire(message).all(1) {
			for scope := range resource.all(2) {
				for one := range scope.all(2) {
					if s := spanFromWire(one); len(s.id) == 16 {
						all.add(s, &f.out)
					}
				}
			}
		}
		whole = whole && wire(message).each(func(protowire.Number, wire, uint64) bool { return true })
	}
	if !whole {
		f.skips = addSkip(f.skips, "cut short", 1)
	}
	if len(all.nodes) == 0 {
		f.reset(nil)
	}
	f.finish()
	return nil
}

// wire is an encoded protobuf message.
type wire []byte

// each visits the fields, with their bytes or their number, and reports whether the message was sound.
func (w wire) each(visit func(field protowire.Number, bytes wire, number uint64) bool) bool {
	for len(w) > 0 {
		field, kind, n := protowire.ConsumeTag(w)
		if n < 0 {
			return false
		}
		var bytes []byte
		var number uint64
		switch w = w[n:]; kind {
		case protowire.BytesType:
			bytes, n = protowire.ConsumeBytes(w)
		case protowire.VarintType:
			number, n = protowire.ConsumeVarint(w)
		case protowire.Fixed64Type:
			number, n = protowire.ConsumeFixed64(w)
		default:
			n = protowire.ConsumeFieldValue(field, kind, w)
		}
		if n < 0 || !visit(field, bytes, number) {
			return false
		}
		w = w[n:]
	}
	return true
}

func (w wire) all(want protowire.Number) iter.Seq[wire] {
	return func(yield func(wire) bool) {
		w.each(func(field protowire.Number, bytes wire, _ uint64) bool { return field != want || yield(bytes) })
	}
}

func (w wire) get(want protowire.Number) (bytes wire, number uint64) {
	w.each(func(field protowire.Number, b wire, n uint64) bool {
		if field == want {
			bytes, number = b, n
		}
		return field != want
	})
	return bytes, number
}

func (w wire) bytes(field protowire.Number) wire {
	bytes, _ := w.get(field)
	return bytes
}

func (w wire) number(field protowire.Number) int64 {
	_, number := w.get(field)
	return int64(number)
}

// The field numbers here are those of opentelemetry/proto/trace/v1 and common/v1.
func spanFromWire(w wire) span {
	status := w.bytes(15)
	s := span{
		trace:      hex.EncodeToString(w.bytes(1)),
		id:         hex.EncodeToString(w.bytes(2)),
		parent:     hex.EncodeToString(w.bytes(4)),
		name:       valid(w.bytes(5)),
		start:      w.number(7),
		end:        w.number(8),
		attributes: attributesFromWire(w.all(9)),
		message:    valid(status.bytes(2)),
		failed:     status.number(3) == statusError,
	}
	for e := range w.all(11) {
		s.events = append(s.events, event{valid(e.bytes(2)), attributesFromWire(e.all(3))})
	}
	return s
}

func attributesFromWire(pairs iter.Seq[wire]) attributes {
	all := attributes{}
	for pair := range pairs {
		all[valid(pair.bytes(1))] = anyFromWire(pair.bytes(2), 0).text
	}
	return all
}

func anyFromWire(w wire, depth int) (v anyValue) {
	w.each(func(field protowire.Number, bytes wire, number uint64) bool {
		var items []anyValue
		switch {
		case field == 1:
			v = anyValue{text: valid(bytes)}
		case field == 2:
			v = anyValue{strconv.FormatBool(number != 0), true}
		case field == 3:
			v = anyValue{strconv.FormatInt(int64(number), 10), true}
		case field == 4:
			v = anyValue{strconv.FormatFloat(math.Float64frombits(number), 'g', -1, 64), true}
		case field == 5 && depth < maxDepth:
			for item := range bytes.all(1) {
				items = append(items, anyFromWire(item, depth+1))
			}
			v = anyList(items)
		case field == 6 && depth < maxDepth:
			for pair := range bytes.all(1) {
				items = append(items, anyField(valid(pair.bytes(1)), anyFromWire(pair.bytes(2), depth+1)))
			}
			v = anyObject(items)
		}
		return false
	})
	return v
}
