package lifecycle

import (
	"fmt"
	"strings"

	"phax.dev/phax/eval/overlap"
)

func (reasons Reasons) String() string {
	var parts []string
	for _, reason := range reasons {
		part := string(reason.Cause)
		if len(reason.Files) > 0 {
			part += " (" + SomeFiles(reason.Files) + ")"
		}
		parts = append(parts, part)
	}
	return strings.Join(parts, ", ")
}

// DescribeOverlap says, in a line each, which plans plan the same files.
func DescribeOverlap(predicted overlap.Report) string {
	var lines []string
	for _, c := range predicted.Conflicts {
		line := fmt.Sprintf("overlap: %s and %s both plan %s", c.Plans[0], c.Plans[1], SomeFiles(c.Files))
		lines = append(lines, line)
	}
	if len(lines) == 0 {
		lines = append(lines, "no overlap in the planned files")
	}
	for _, path := range predicted.Unknown {
		lines = append(lines, path+" names no files, so its overlap is unknown")
	}
	return strings.Join(lines, "\n")
}

// SomeFiles lists files, as many as fit a line.
func SomeFiles(files []string) string {
	const shown = 5
	if len(files) <= shown {
		return strings.Join(files, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(files[:shown], ", "), len(files)-shown)
}
