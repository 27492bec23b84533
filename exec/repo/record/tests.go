package record

// TestEdit is a fix's change of a test.
type TestEdit struct {
	Path string `json:"path"`
}
