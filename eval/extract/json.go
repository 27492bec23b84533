// Package extract writes a plan that was read from Markdown as CUE or as phax-plan.json.
package extract

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"

	"phax.dev/phax/eval/dag"
	"phax.dev/phax/eval/markdown"
)

// document is the content of phax-plan.json, as #ExtractedPlan defines it. No key is ever left out.
type document struct {
	Version int     `json:"version"`
	Run     run     `json:"run"`
	Phases  []phase `json:"phases"`
}

type run struct {
	ShortName        string   `json:"shortName"`
	Title            string   `json:"title"`
	Branch           string   `json:"branch"`
	Context          string   `json:"context"`
	RequiredCommands []string `json:"requiredCommands"`
}

type phase struct {
	ID       string   `json:"id"`
	Title    string   `json:"title"`
	Model    string   `json:"model"`
	Effort   string   `json:"effort"`
	Anchor   string   `json:"planMarkdownAnchor"`
	Prompt   string   `json:"prompt"`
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
	doc := document{Version: 1, Run: run{
		ShortName:        plan.Name,
		Title:            plan.Title,
		Branch:           "phax/" + plan.Name,
		Context:          plan.Context,
		RequiredCommands: list(plan.RequiredCommands),
	}}
	for _, p := range plan.Phases {
		doc.Phases = append(doc.Phases, phase{
			ID:       p.ID,
			Title:    p.Title,
			Model:    p.Model,
			Effort:   p.Effort,
			Anchor:   "#" + cmp.Or(extras.Anchors[p.ID], p.ID),
			Prompt:   p.Prompt,
			Create:   list(p.Files.Create),
			Edit:     list(p.Files.Edit),
			Optional: list(p.Files.Optional),
			Delete:   list(p.Files.Delete),
			Commit:   commit(p.Commit),
		})
	}
	var b bytes.Buffer
	enc := json.NewEncoder(&b)
	enc.SetEscapeHTML(false)
	enc.SetIndent("", "  ")
	err := enc.Encode(doc)
	return b.Bytes(), err
}
