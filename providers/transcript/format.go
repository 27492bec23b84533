package transcript

// Format is one way of writing a transcript.
type Format struct {
	Name string
	// detect reports whether a line, or a whole document, can only be of this format.
	detect func(*value) bool
	parser func() parser
	// noErrorFlag is set where a tool's failure looks like any other result.
	noErrorFlag bool
}

// formats are tried in order, so a dialect comes before the format that it extends.
var formats = []*Format{Vibe, Claude, Codex, Gemini, otlp, langSmith, vercel, openAI}

func detect(v *value) *Format {
	for _, record := range list(v) {
		for _, format := range formats {
			if format.detect(record) {
				return format
			}
		}
	}
	return nil
}

// A parser turns the records of one file into steps. Which steps a record gives
// must depend on that record alone, since a step's text is read again from its line.
type parser interface {
	record(v *value, out *output)
}

// A finisher is a parser that can give no step until it has seen every record.
type finisher interface {
	finish(out *output)
}
