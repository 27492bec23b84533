package prompt

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
)

// Findings returns a diagnostics gate's findings, one a line, or "" if its output
// holds none. The output is a JSON array, or an object with one under "diagnostics"
// or "findings". A finding keeps all its fields, since tools name them differently.
func Findings(output []byte) string {
	var wrapped struct{ Diagnostics, Findings []json.RawMessage }
	if json.Unmarshal(output, &wrapped) != nil && json.Unmarshal(output, &wrapped.Findings) != nil {
		return ""
	}
	const most = 16 << 10
	var lines bytes.Buffer
	findings := slices.Concat(wrapped.Diagnostics, wrapped.Findings)
	for i, finding := range findings {
		if lines.Len() > most {
			shown := strings.ToValidUTF8(lines.String()[:most], "")
			return fmt.Sprintf("%s\nand %d more findings", shown, len(findings)-i)
		}
		_ = json.Compact(&lines, finding)
		lines.WriteByte('\n')
	}
	return strings.ToValidUTF8(lines.String()[:min(lines.Len(), most)], "")
}
