package transcript

// Format is one way of writing a transcript.
type Format struct {
	Name string
	// detect reports whether a line, or a whole document, can only be of this format.
	detect func(*value) bool
	parser func() parser
}
