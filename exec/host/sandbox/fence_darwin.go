package sandbox

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"phax.dev/phax/exec/host/proc"
)

// In a profile, the last rule that matches wins. Go programs reach trustd for TLS, which the default allows.
const baseProfile = `(version 1)
(allow default)
(deny file-write* appleevent-send lsopen job-creation signal)
(allow signal (target same-sandbox))
(allow file-write* (literal "/dev/null") (literal "/dev/zero") (literal "/dev/ptmx") (literal "/dev/dtracehelper")
	(subpath "/dev/fd") (regex #"^/dev/tty"))
(deny network-outbound (remote unix-socket))
(allow network-outbound (remote unix-socket (path-literal "/private/var/run/mDNSResponder")))
`

// Seatbelt can tell the loopback from the rest, so tests that listen go on working.
const offlineProfile = `(deny network-outbound (remote ip "*:*"))
(allow network-outbound (remote ip "localhost:*"))
`

// systemScratch returns the user's Darwin folders.
// Apple's mktemp ignores TMPDIR, and the shims of git, make and cc cache there.
func systemScratch() []string {
	tmp := resolve(os.TempDir())
	if !strings.HasPrefix(tmp, "/private/var/folders/") || filepath.Base(tmp) != "T" {
		return nil
	}
	return []string{tmp, filepath.Join(filepath.Dir(tmp), "C")}
}

// Whether Seatbelt works is found by running a command.
func checkFence(bool) error { return nil }

// starter wraps each process by itself. Seatbelt does not nest, and need not: phax starts an agent's commands too.
func (r rules) starter() proc.Starter {
	profile, parameters := r.profile()
	return func(l proc.Launch, stdio proc.Stdio) (proc.Process, error) {
		program, err := proc.LookPath(l.Argv[0], l.Dir, l.Env)
		if err != nil {
			return proc.Process{}, &proc.StartError{Cause: err}
		}
		seatbelt := []string{"/usr/bin/sandbox-exec", "-p", profile}
		l.Argv = slices.Concat(seatbelt, parameters, []string{program}, l.Argv[1:])
		return proc.Start(l, stdio)
	}
}

func (r rules) profile() (profile string, parameters []string) {
	texts := map[access]string{
		hidden:   "(deny file-read-data file-write* %[1]s)",
		readOnly: "(allow file-read-data %[1]s) (deny file-write* %[1]s)",
		scratch:  "(allow file-read-data file-write* %[1]s)",
		writable: "(allow file-read-data file-write* %[1]s) (allow network-outbound (remote unix-socket %[1]s))",
	}
	profile = baseProfile
	for i, p := range r.inOrder() {
		// Paths travel as parameters, so that none is read as part of the profile.
		name := fmt.Sprint("P", i)
		parameters = append(parameters, "-D", name+"="+p.path)
		profile += fmt.Sprintf(texts[p.access], fmt.Sprintf("(subpath (param %q))", name)) + "\n"
	}
	// Tools list the folders above their own, and stop at one that they cannot.
	profile += "(allow file-read-data (vnode-type DIRECTORY))\n"
	if r.offline {
		profile += offlineProfile
	}
	return profile, parameters
}

func fenceMechanism() (name string, gaps []string) { return "sandbox-exec", nil }

func toGetTheBox() string { return "the box needs Linux, as in a virtual machine" }
