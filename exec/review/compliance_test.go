package review

import (
	"reflect"
	"testing"
)

func TestAnswerIn(t *testing.T) {
	const divergent = `{"verdict": "divergent", "summary": "No.", "findings": [{"phase": "a", "text": "Not done."}]}`
	const unknown = `{"verdict": "fine"}`
	for message, want := range map[string]Answer{
		"So:\n```json\n" + divergent + "\n```\nBye {.": {Divergent, "No.", []Finding{{"a", "Not done."}}},
		`{"verdict": "conformant", "findings": null}`:  {Conformant, "", []Finding{}},
		unknown:       {Inconclusive, unknown, []Finding{}},
		"Looks good.": {Inconclusive, "Looks good.", []Finding{}},
	} {
		if got := answerIn(message); !reflect.DeepEqual(got, want) {
			t.Errorf("%q: got %+v, want %+v", message, got, want)
		}
	}
}
