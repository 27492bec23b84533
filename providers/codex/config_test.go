package codex

import (
	"reflect"
	"testing"
	"time"

	"github.com/pelletier/go-toml/v2"
	"pgregory.net/rapid"
)

func TestInlineIsTOML(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := func() string { return rapid.String().Draw(t, "text") }
		value := table{text(): table{text(): []any{text(), true, rapid.Int64().Draw(t, "number")}}}
		var got table
		if err := toml.Unmarshal([]byte("v="+inline(value)), &got); err != nil || !reflect.DeepEqual(got["v"], value) {
			t.Fatalf("%s gave %v, %v", inline(value), got, err)
		}
	})
}

func TestResetTimeIsNeverEarly(t *testing.T) {
	zone := time.FixedZone("", -5*3600)
	rapid.Check(t, func(t *rapid.T) {
		at := time.Unix(rapid.Int64Range(1.7e9, 2e9).Draw(t, "at"), 0).In(zone)
		layouts := []string{"3:04 PM", "Jan 2st, 2006 3:04 PM", "Jan 2nd, 2006 3:04 PM", "Jan 2th, 2006 3:04 PM"}
		layout := rapid.SampledFrom(layouts).Draw(t, "layout")
		got := resetTime("You've hit your usage limit. Try again at "+at.Format(layout)+".", at)
		if late := got.Sub(at); late <= 0 || late > time.Minute {
			t.Fatalf("%v was read as %v", at, got)
		}
	})
	if got := resetTime("You've hit your usage limit. Try again later.", time.Now()); !got.IsZero() {
		t.Errorf("got %v", got)
	}
}

func TestStrict(t *testing.T) {
	const closed = `{"type":"object","properties":{"a":{"type":"string"}},` +
		`"required":["a"],"additionalProperties":false}`
	for schema, want := range map[string]bool{
		closed: true,
		`{"type":"array","items":` + closed + `}`:                                                              true,
		`{"type":"object","properties":{"a":{}},"additionalProperties":false}`:                                 false,
		`{"type":"object","properties":{"a":{"type":"object"}},"required":["a"],"additionalProperties":false}`: false,
	} {
		if strict([]byte(schema)) != want {
			t.Errorf("%s: want %v", schema, want)
		}
	}
}
