// Package skills holds the instructions that teach an agent to plan for phax and to use it.
package skills

import (
	_ "embed" // for the skills' text
	"fmt"
	"hash/crc32"
	"strings"
)

// Skill is a SKILL.md with the name of its folder.
type Skill struct{ Name, Text string }

var (
	//go:embed phax-planning/SKILL.md
	planning string
	//go:embed phax-cli/SKILL.md
	usage string
)

// All returns the skills.
func All() []Skill { return []Skill{{"phax-planning", planning}, {"phax-cli", usage}} }

// Planning returns the guide to writing plans, without its front matter.
func Planning() string {
	_, body, _ := strings.Cut(planning, "\n---\n")
	return strings.TrimSpace(body)
}

const sealPrefix = "\n<!-- Installed by phax, which updates this file unless it has been edited. "

// Sealed returns text with a last line from which Unedited can tell that it is as phax wrote it.
func Sealed(text string) string {
	return fmt.Sprintf("%s%s%08x -->\n", text, sealPrefix, crc32.ChecksumIEEE([]byte(text)))
}

// Unedited reports whether a file is as some version of phax wrote it, line ends aside.
func Unedited(file string) bool {
	file = strings.ReplaceAll(file, "\r\n", "\n")
	text, _, _ := strings.Cut(file, sealPrefix)
	return file == Sealed(text)
}
