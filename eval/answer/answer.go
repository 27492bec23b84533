// Package answer holds the forms in which models are asked to answer. Each is one CUE
// definition, which gives both the JSON Schema that is sent and the verdict on what comes back.
package answer

import (
	"bytes"
	"encoding/json"
	"fmt"

	"phax.dev/phax/eval/source"
	"phax.dev/phax/schemas"
)

// The forms.
var (
	Compliance = Form{name: "compliance", definition: "#ComplianceAnswer"}
	Extraction = Form{name: "extraction", definition: "#ExtractionAnswer"}
)

// Form is a kind of answer.
type Form struct{ name, definition string }

// Schema returns the JSON Schema for a model, on one line.
func (f Form) Schema() []byte {
	var compact bytes.Buffer
	text, err := schemas.Answers.ReadFile("answers/" + f.name + ".schema.json")
	if err == nil {
		err = json.Compact(&compact, text)
	}
	if err != nil {
		panic(fmt.Sprintf("built-in JSON Schema: %v", err))
	}
	return compact.Bytes()
}

// Check returns an error that says where a JSON text breaks the form. It lets unknown fields pass.
func (f Form) Check(text []byte) error { return source.OpenSchema(f.definition).CheckJSON(text) }
