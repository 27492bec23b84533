package proc

import (
	"fmt"
	"io/fs"
	"os"
	"strings"
)

// Memory is in bytes.
type Memory struct{ Total, Available int64 }

// ReadMemory returns what this process may use: the machine's memory, or its container's if that is less.
// It reports false where the system does not say.
func ReadMemory() (Memory, bool) { return readMemory(os.DirFS("/")) }

func readMemory(root fs.FS) (Memory, bool) {
	const kB = 1 << 10
	machine := Memory{
		Total:     kB * numberAfter(root, "proc/meminfo", "MemTotal:"),
		Available: kB * numberAfter(root, "proc/meminfo", "MemAvailable:"),
	}
	// A container sees its own group at the top. Its limit is no number if it has none.
	const group = "sys/fs/cgroup/memory."
	limit := numberAfter(root, group+"max", "")
	if limit == 0 || limit >= machine.Total {
		return machine, machine.Total > 0
	}
	used := numberAfter(root, group+"current", "") - numberAfter(root, group+"stat", "inactive_file ")
	return Memory{Total: limit, Available: min(machine.Available, limit-used)}, true
}

// numberAfter returns the number on a file's first line that starts with label, or zero.
func numberAfter(root fs.FS, name, label string) (number int64) {
	text, _ := fs.ReadFile(root, name)
	for line := range strings.Lines(string(text)) {
		if rest, found := strings.CutPrefix(line, label); found {
			_, _ = fmt.Sscan(rest, &number)
			break
		}
	}
	return number
}
