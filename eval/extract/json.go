// Package extract writes a plan that was read from Markdown as CUE or as phax-plan.json.
package extract

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"reflect"

	"github.com/google/jsonschema-go/jsonschema"

	"phax.dev/phax/eval/dag"
	"phax.dev/phax/eval/markdown"
)

// document is the content of phax-plan.json, as #ExtractedPlan defines it. No key is
// ever left out, since a model can be held to a schema only if all its keys are required.
type document struct {
	Version int     `json:"version" jsonschema:"always 1"`
	Run     run     `json:"run"`
	Phases  []phase `json:"phases" jsonschema:"in the order in which they are to run"`
}

type run struct {
	ShortName        string   `json:"shortName" jsonschema:"the title in lower-case letters, digits and dashes"`
	Title            string   `json:"title"`
	Branch           string   `json:"branch" jsonschema:"phax/ and the short name"`
	Context          string   `json:"context" jsonschema:"the text that holds for every phase, word for word"`
	RequiredCommands []string `json:"requiredCommands" jsonschema:"programs that the document says the agent must be allowed to run"`
}

type phase struct {
	ID       string   `json:"id" jsonschema:"phase-01, phase-02 and so on"`
	Title    string   `json:"title"`
	Model    string   `json:"model" jsonschema:"empty unless the document names one"`
	Effort   string   `json:"effort" jsonschema:"empty unless the document names one"`
	Anchor   string   `json:"planMarkdownAnchor"`
	Prompt   string   `json:"prompt" jsonschema:"all that the document says of this phase, word for word"`
	Create   []string `json:"plannedFilesToCreate"`
	Edit     []string `json:"plannedFilesToEdit"`
	Optional []string `json:"optionalFilesToEdit"`
	Delete   []string `json:"plannedFilesToDelete"`
	Commit   commit   `json:"commit"`
}

type commit struct {
	Subject string `json:"subject"`
	Body    string `json:"body"`
}

// JSON returns a chain of agent phases as phax-plan.json.
func JSON(plan *dag.Plan, extras markdown.Extras) ([]byte, error) {
	if extras.GateProfile != "" {
		return nil, errors.New("phax-plan.json has no place for the plan's gate profile; write a .cue file")
	}
	list := func(items []string) []string { return append([]string{}, items...) }
	doc := document{Version: 1, Run: run{plan.Name, plan.Title, "phax/" + plan.Name, plan.Context, list(plan.RequiredCommands)}}
	for _, p := range plan.Phases {
		doc.Phases = append(doc.Phases, phase{
			p.ID, p.Title, p.Model, p.Effort, "#" + cmp.Or(extras.Anchors[p.ID], p.ID), p.Prompt,
			list(p.Files.Create), list(p.Files.Edit), list(p.Files.Optional), list(p.Files.Delete), commit(p.Commit),
		})
	}
	var b bytes.Buffer
	enc := json.NewEncoder(&b)
	enc.SetEscapeHTML(false)
	enc.SetIndent("", "  ")
	err := enc.Encode(doc)
	return b.Bytes(), err
}

// Request returns the prompt and the JSON Schema that ask a model for the phases in free-form text.
func Request(text string) (prompt string, schema []byte, err error) {
	inferred, err := jsonschema.For[document](&jsonschema.ForOptions{TypeSchemas: map[reflect.Type]*jsonschema.Schema{
		// By default a slice may be null too.
		reflect.TypeFor[[]string](): {Type: "array", Items: &jsonschema.Schema{Type: "string"}},
	}})
	if err == nil {
		schema, err = json.Marshal(inferred)
	}
	return "Split the document below into the phases of work that it describes, and answer with JSON only. " +
		"Do not carry it out. Each phase's agent will see only the context and its own prompt, so every instruction " +
		"must be in one of them. Invent nothing: leave empty what the document does not say. Paths are relative to " +
		"the root of the repository.\n\n<document>\n" + text + "\n</document>\n", schema, err
}

// Check refuses an answer that is not plain JSON of the form asked for. Any other
// kind of plan could import files or hold commands, which a model must not add.
func Check(answer string) error {
	var doc document
	if err := json.Unmarshal([]byte(answer), &doc); err != nil {
		return err
	}
	if doc.Run.ShortName == "" || len(doc.Phases) == 0 {
		return errors.New("it lacks a name or phases")
	}
	return nil
}
