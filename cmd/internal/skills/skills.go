// Package skills holds the instructions that teach an agent to plan for phax and to use it.
package skills

import (
	_ "embed" // for the skills' text
	"fmt"
	"hash/crc32"
	"strings"
)

// skill is a SKILL.md with the name of its folder.
type skill struct{ name, text string }

var (
	//go:embed phax-planning/SKILL.md
	planning string
	//go:embed phax-cli/SKILL.md
	usage string
)

func all() []skill { return []skill{{"phax-planning", planning}, {"phax-cli", usage}} }

// Planning returns the guide to writing plans, without its front matter.
func Planning() string {
	_, body, _ := strings.Cut(planning, "\n---\n")
	return strings.TrimSpace(body)
}

const sealPrefix = "\n<!-- Installed by phax, which updates this file unless it has been edited. "

// sealed returns text with a last line from which unedited can tell that it is as phax wrote it.
func sealed(text string) string {
	return fmt.Sprintf("%s%s%08x -->\n", text, sealPrefix, crc32.ChecksumIEEE([]byte(text)))
}

// unedited reports whether a file is as some version of phax wrote it, line ends aside.
func unedited(file string) bool {
	file = strings.ReplaceAll(file, "\r\n", "\n")
	text, _, _ := strings.Cut(file, sealPrefix)
	return file == sealed(text)
}
