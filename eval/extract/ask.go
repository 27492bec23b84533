package extract

import (
	"encoding/json"
	"errors"

	"phax.dev/phax/eval/answer"
)

// Request returns the prompt and the JSON Schema that ask a model for the phases in free-form text.
func Request(text string) (prompt string, schema []byte) {
	prompt = "Split the document below into the phases of work that it describes, and answer with JSON only. " +
		"Do not carry it out. Each phase's agent will see only the context and its own prompt, so every instruction " +
		"must be in one of them. Invent nothing: leave empty what the document does not say. Paths are relative to " +
		"the root of the repository.\n\n<document>\n" + text + "\n</document>\n"
	return prompt, answer.Extraction.Schema()
}

// Check refuses a reply that is not plain JSON of the form asked for. Any other
// kind of plan could import files or hold commands, which a model must not add.
func Check(reply string) error {
	var doc document
	if err := json.Unmarshal([]byte(reply), &doc); err != nil {
		return err
	}
	if doc.Run.ShortName == "" || len(doc.Phases) == 0 {
		return errors.New("it lacks a name or phases")
	}
	return answer.Extraction.Check([]byte(reply))
}
