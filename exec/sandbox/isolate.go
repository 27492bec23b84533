package sandbox

import (
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"phax.dev/phax/eval/dag"
	"phax.dev/phax/exec/fault"
	"phax.dev/phax/exec/proc"
)

// srt puts placeholder files in the folder that it starts in, and runs unconfined with the
// environment that it is given. So it starts in a folder of its own, and this script
// brings the command's folder and variables into effect inside the sandbox. It stays
// around because srt reports a command that SIGTERM has ended as a success.
const (
	innerVar    = "PHAX_INNER_"
	innerScript = `i=0
while eval "entry=\${` + innerVar + `$i-}"; test -n "$entry"; do export "$entry"; unset ` + innerVar + `$i; i=$((i+1)); done
trap 'exit 143' INT TERM
cd "$0" && "$@"
exit`
)

// srtSettings is the settings file of Anthropic's sandbox runtime.
type srtSettings struct {
	Network struct {
		AllowedDomains    []string `json:"allowedDomains"`
		DeniedDomains     []string `json:"deniedDomains"`
		AllowLocalBinding bool     `json:"allowLocalBinding"`
	} `json:"network"`
	Filesystem struct {
		DenyRead   []srtPath `json:"denyRead"`
		AllowRead  []srtPath `json:"allowRead"`
		AllowWrite []srtPath `json:"allowWrite"`
		DenyWrite  []srtPath `json:"denyWrite"`
	} `json:"filesystem"`
}

// srtPath is a path that is never taken for a glob.
type srtPath struct {
	Path    string `json:"path"`
	Literal bool   `json:"literal"`
}

func literal(lists ...[]string) []srtPath {
	paths := []srtPath{}
	for _, path := range resolveAll(slices.Concat(lists...)) {
		paths = append(paths, srtPath{path, true})
	}
	return paths
}

func (p Policy) isolate(spec proc.Spec, needs Needs) (proc.Spec, error) {
	if p.Security.Network.Profile == dag.Open {
		return spec, fault.New(fault.Preflight, "isolated mode lets only listed hosts through, so its network profile cannot be open").
			Then(`set security.network to {profile: "dev-allowlist", allowDomains: [...]} in phax.cue`)
	}
	srt, err := proc.LookPath("srt", "/", os.Environ())
	if err != nil {
		return spec, fault.New(fault.Preflight, "isolated mode needs srt, which is not on PATH").Then("%s", installSRT())
	}
	argv, err := withProgram(spec)
	if err != nil {
		return spec, err
	}
	// The settings go where no sandboxed process can write; srt's sockets need a short path.
	if err := os.MkdirAll(p.Vault(), 0o700); err != nil {
		return spec, err
	}
	own, ownErr := os.MkdirTemp(p.Vault(), "")
	sockets, socketsErr := os.MkdirTemp("/tmp", "phax-srt-")
	spec.Scratch = append(slices.Clip(spec.Scratch), own, sockets)
	file := filepath.Join(own, "settings.json")
	needs.Read = append(slices.Clip(needs.Read), sockets)
	settings, err := json.Marshal(p.srtSettings(spec, needs, srt, argv[0]))
	if err = errors.Join(ownErr, socketsErr, err); err == nil {
		err = os.WriteFile(file, settings, 0o600)
	}
	if err != nil {
		proc.Discard(spec.Scratch)
		return spec, err
	}
	if slices.ContainsFunc(needs.Domains, isLocal) {
		// The sandbox has a network of its own, so even these hosts lie beyond srt's proxy.
		spec.Env = append(slices.Clip(spec.Env), "NO_PROXY=", "no_proxy=")
	}
	spec.Argv = append([]string{srt, "--settings", file, "--", "/bin/sh", "-c", innerScript, spec.Dir}, argv...)
	spec.Dir, spec.Env = own, append(outerEnv(spec.Env), "TMPDIR="+sockets)
	return spec, nil
}

// outerEnv returns srt's environment. Whatever in env is not phax's own waits under another name.
func outerEnv(env []string) []string {
	outer := []string{"PATH=" + os.Getenv("PATH"), "HOME=" + os.Getenv("HOME")}
	var inner []string
	for _, entry := range env {
		name, value, _ := strings.Cut(entry, "=")
		if own, set := os.LookupEnv(name); set && own == value && name != "TMPDIR" && proc.Getenv(env, name) == value {
			outer = append(outer, entry)
		} else {
			inner = append(inner, fmt.Sprint(innerVar, len(inner), "=", entry))
		}
	}
	return append(outer, inner...)
}

func (p Policy) srtSettings(spec proc.Spec, needs Needs, programs ...string) srtSettings {
	l := p.layout()
	write := existing(slices.Concat(p.private(), l.writable(), around(resolveAll(needs.Write), l.guarded)))
	read := resolveAll(needs.Read)
	tools := resolveAll(filepath.SplitList(proc.Getenv(spec.Env, "PATH")))
	for _, program := range programs {
		tools = append(tools, installation(program))
	}
	// A folder on PATH may be the home folder itself.
	tools = slices.DeleteFunc(tools, func(dir string) bool { return within(l.userHome, dir) })
	deny := slices.DeleteFunc(append(slices.Clone(l.hidden), l.userHome, p.Home), func(path string) bool {
		return path == "/" || slices.Contains(write, path) || slices.Contains(read, path)
	})
	var s srtSettings
	// A hidden folder is an empty one that can be written, so this makes /tmp private.
	s.Filesystem.DenyRead = literal(existing(deny), slices.DeleteFunc(slices.Clone(l.shared), func(dir string) bool { return within(dir, "/dev") }))
	s.Filesystem.AllowRead = literal(existing(slices.Concat(
		around(slices.Concat(l.toolchains, tools, l.allowRead), l.hidden), l.readableInHidden(),
		[]string{p.GitDir, p.Worktree}, read, write,
	)))
	s.Filesystem.AllowWrite = literal(write)
	s.Filesystem.DenyWrite = literal(needs.ReadOnly)
	s.Network.AllowedDomains = append(append([]string{}, p.Security.Network.AllowDomains...), needs.Domains...)
	s.Network.DeniedDomains = []string{}
	s.Network.AllowLocalBinding = true // for tests that start a server
	return s
}

// installation returns what must be readable to run a program: the file, or all of the
// node_modules or the Python environment that it is in.
func installation(program string) string {
	program = resolve(program)
	if before, _, ok := strings.Cut(program, "/node_modules/"); ok {
		return before + "/node_modules"
	}
	if env := filepath.Dir(filepath.Dir(program)); len(existing([]string{filepath.Join(env, "pyvenv.cfg")})) > 0 {
		return env
	}
	return program
}

func isLocal(domain string) bool {
	if host, _, err := net.SplitHostPort(domain); err == nil {
		domain = host
	}
	return domain == "localhost" || net.ParseIP(strings.Trim(domain, "[]")) != nil
}

// withProgram returns spec's arguments with the program's full path, for a wrapper to start.
func withProgram(spec proc.Spec) ([]string, error) {
	if len(spec.Argv) == 0 {
		return nil, errors.New("the command is empty")
	}
	program, err := proc.LookPath(spec.Argv[0], spec.Dir, spec.Env)
	return append([]string{program}, spec.Argv[1:]...), err
}
