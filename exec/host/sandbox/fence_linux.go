package sandbox

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"phax.dev/phax/exec/fault"
	"phax.dev/phax/exec/host/proc"
)

var devices = []string{
	"/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom",
	"/dev/tty", "/dev/ptmx", "/dev/pts",
}

func systemScratch() []string { return nil }

func checkFence(offline bool) error {
	abi, err := landlockABI()
	if err != nil {
		const neither = "this machine has neither the box (%v) nor Landlock (%v), so nothing can be confined"
		return fault.New(fault.Preflight, neither, noBox.Load(), err).
			Then("%s; or run with --security unsafe", toGetTheBox())
	}
	if offline && abi < abiNetwork {
		const tooOld = "the network profile provider-only needs the box or Linux 6.7, and this machine has neither"
		const loosen = `set security.network.profile to "dev-allowlist" in phax.cue and run the plan again`
		return fault.New(fault.Preflight, tooOld).Then("%s; or, %s", loosen, toGetTheBox())
	}
	return nil
}

// starter makes the rules afresh for each process: they hold on to files, not names.
func (r rules) starter() proc.Starter {
	return proc.Restricted(func() error {
		const all = accessRead | accessWrite | accessArrange
		closed := r.paths(hidden)
		return restrict(r,
			grant{accessRead, r.cover(append(r.paths(readOnly), "/"), closed)},
			grant{accessWrite, devices},
			grant{all | accessConnect, r.cover(r.paths(writable), slices.Concat(closed, r.paths(readOnly)))},
			grant{all, r.cover(r.paths(scratch), closed)},
		)
	})
}

// cover returns paths that cover the folders, but for the holes that lie deeper in them.
func (r rules) cover(folders, holes []string) []string {
	var paths []string
	for _, folder := range folders {
		deeper := slices.DeleteFunc(slices.Clone(holes), func(hole string) bool {
			return hole == folder || !within(hole, folder)
		})
		paths = append(paths, around(folder, deeper)...)
	}
	return paths
}

// around covers a path except for the holes. Landlock grants whole folders,
// so one with a hole in it gives way to the entries that it has now.
func around(path string, holes []string) []string {
	if slices.Contains(holes, path) {
		return nil
	}
	if !holdsAny(path, holes) {
		return []string{path}
	}
	var paths []string
	entries, _ := os.ReadDir(path)
	for _, entry := range entries {
		// A link is judged by where it leads.
		if entry.Type()&os.ModeSymlink == 0 {
			paths = append(paths, around(filepath.Join(path, entry.Name()), holes)...)
		}
	}
	return paths
}

func fenceMechanism() (name string, gaps []string) {
	abi, _ := landlockABI()
	gaps = []string{"file modes and times can be changed anywhere"}
	if abi < abiTruncate {
		gaps = append(gaps, "files can be truncated anywhere (needs Linux 6.2)")
	}
	if abi < abiScopes {
		gaps = append(gaps, "other processes can be signalled (needs Linux 6.12)")
	}
	if abi < abiSockets {
		gaps = append(gaps, "Unix sockets, such as Docker's and tmux's, can be reached (needs Landlock 9)")
	}
	return fmt.Sprintf("landlock %d", abi), gaps
}

func toGetTheBox() string {
	restricted, _ := os.ReadFile("/proc/sys/kernel/apparmor_restrict_unprivileged_userns")
	switch {
	case strings.HasPrefix(string(restricted), "1") && os.Geteuid() != 0:
		return "to get the box, run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0"
	case exists("/.dockerenv") || exists("/run/.containerenv"):
		return "to get the box, start the container with --security-opt seccomp=unconfined " +
			"--security-opt apparmor=unconfined --security-opt systempaths=unconfined"
	}
	return "to get the box, allow user namespaces: sudo sysctl user.max_user_namespaces=15000"
}
