package state

import (
	"encoding/json"
	"fmt"
	"reflect"
	"sync"
	"time"
)

// Signal is an event with its address.
type Signal struct {
	Time time.Time
	// Node is empty for an event of the run.
	Node string
	// Try is the node's try that the event belongs to.
	Try   int
	Event Event
}

// Name returns the name of an event's type.
func Name(e Event) string { return reflect.TypeOf(e).Name() }

type wireSignal[Data any] struct {
	Time time.Time `json:"time"`
	Type string    `json:"type"`
	Node string    `json:"node,omitempty"`
	Try  int       `json:"try,omitempty"`
	Data Data      `json:"data"`
}

// MarshalJSON implements json.Marshaler.
func (s Signal) MarshalJSON() ([]byte, error) {
	return json.Marshal(wireSignal[Event]{s.Time, Name(s.Event), s.Node, s.Try, s.Event})
}

var eventTypes = sync.OnceValue(func() map[string]reflect.Type {
	types := map[string]reflect.Type{}
	for _, e := range Events() {
		types[Name(e)] = reflect.TypeOf(e)
	}
	return types
})

// UnmarshalJSON implements json.Unmarshaler.
func (s *Signal) UnmarshalJSON(text []byte) error {
	var wire wireSignal[json.RawMessage]
	if err := json.Unmarshal(text, &wire); err != nil {
		return err
	}
	eventType, ok := eventTypes()[wire.Type]
	if !ok {
		return fmt.Errorf("unknown event %q", wire.Type)
	}
	event := reflect.New(eventType)
	if err := json.Unmarshal(wire.Data, event.Interface()); err != nil {
		return err
	}
	*s = Signal{wire.Time, wire.Node, wire.Try, event.Elem().Interface().(Event)}
	return nil
}
