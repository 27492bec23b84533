package markdown

import "phax.dev/phax/eval/diag"

// Extras is what a plan in Markdown says that its compiled form does not keep.
type Extras struct {
	SourceSpec, GateProfile string
	// Anchors are the {#anchor}s of the headings, by phase.
	Anchors map[string]string
}

// ReadExtras returns the extras of a plan that has no errors.
func ReadExtras(text string) Extras {
	r := &reader{newFile("", text), new(diag.List)}
	front, extras := ReadFront("", text, r.found), Extras{Anchors: map[string]string{}}
	for _, field := range front.Fields {
		switch field.Name() {
		case "sourceSpec":
			extras.SourceSpec = field.Value.Text()
		case "gateProfile":
			extras.GateProfile = field.Value.Text()
		}
	}
	phases, _ := r.split(r.outline(front.Body))
	for _, group := range phases {
		id, _ := phaseHeading(group[0].title)
		extras.Anchors[id] = group[0].anchor
	}
	return extras
}
