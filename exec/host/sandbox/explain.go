package sandbox

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"phax.dev/phax/exec/host/proc"
)

// explainer reads the output of a failed command for signs that the sandbox was the cause.
type explainer struct {
	*Sandbox
	output string
	lines  []string
}

// Explain says whether the sandbox seems to be why a command has just failed.
func (s *Sandbox) Explain(output string) Cause {
	if !s.policy.confines() {
		return Cause{}
	}
	e := explainer{s, output, strings.Split(output, "\n")}
	hosts, port, path := e.hosts(), e.port(), e.path()
	hostDenied := hosts != "" && mentions(output, failedLookups...)
	pathDenied := path != "" && mentions(output, refusals...)
	sentences := []string{hosts, port, path, e.login(), e.variable(), e.workspace(), e.dotFolder()}
	return Cause{
		Hint: strings.Join(slices.DeleteFunc(sentences, func(sentence string) bool { return sentence == "" }), "\n"),
		// The other hints rest on words that a failure of another kind may hold too.
		Denied: port != "" || hostDenied || pathDenied,
	}
}

// Cause is what the sandbox may have had to do with a failure.
type Cause struct {
	// Hint names the folder, host, port or variable, and the line of phax.cue that allows it.
	Hint string
	// Denied says that the output shows a denial.
	Denied bool
}

// The settings that allow something.
const (
	allowDomains = "security: network: allowDomains"
	allowLocal   = "security: network: allowLocal"
	allowRead    = "security: filesystem: allowRead"
	allowWrite   = "security: filesystem: allowWrite"
)

// How a host that is not found, and a registry's refusal, read in the output of common tools.
var (
	failedLookups = []string{
		"resolve", "enotfound", "eai_again", "name or service", "unknownhost", "no such host", "fetch failed",
	}
	failedLogins = []string{
		"e401", "e403", "_401", "401 unauthorized", "error 401", "status code 401", "eneedauth",
		"could not read username",
	}
)

// hint puts a cause together with the line that mends it.
func hint(cause, setting string, values ...string) string {
	return fmt.Sprintf("%s. To allow it, add this to phax.cue:\n  %s: [%s]", cause, setting, strings.Join(values, ", "))
}

func quoted(texts ...string) []string {
	all := make([]string, len(texts))
	for i, text := range texts {
		all[i] = strconv.Quote(text)
	}
	return all
}

func mentions(text string, phrases ...string) bool {
	text = strings.ToLower(text)
	return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(text, phrase) })
}

func (e explainer) hosts() string {
	isAllowed := func(name string) bool { return len(e.layout.network.PortsOf(name)) > 0 }
	isUnnamed := func(name string) bool { return !strings.Contains(e.output, name) }
	refused := slices.DeleteFunc(e.walls.refusedHosts(), isAllowed)
	named := slices.DeleteFunc(slices.Clone(refused), isUnnamed)
	// Tools also ask for hosts that they can do without, such as for telemetry. So a host that the
	// output does not name is blamed only if a lookup has failed.
	if len(named) == 0 && mentions(e.output, failedLookups...) {
		named = refused
	}
	if len(named) == 0 {
		return ""
	}
	return hint("The sandbox does not reach "+strings.Join(named, ", "), allowDomains, quoted(named...)...)
}

var wordPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\w+`) })

// port finds a refused port on which the user has a service.
func (e explainer) port() string {
	if e.Enforced().Network == "open" {
		return ""
	}
	for _, line := range e.lines {
		if !mentions(line, "refused", "failed to connect", "could not connect", "couldn't connect", "can't connect") {
			continue
		}
		for _, word := range wordPattern().FindAllString(line, -1) {
			port, _ := strconv.Atoi(word)
			if port > 0 && !slices.Contains(e.layout.network.Local, port) && isListening(port) {
				cause := fmt.Sprintf("The sandbox has a loopback of its own, without your service on port %d", port)
				return hint(cause, allowLocal, word)
			}
		}
	}
	return ""
}

// isListening reads the kernel's table, since phax itself connects to nothing.
func isListening(port int) bool {
	const (
		addressColumn = 1
		stateColumn   = 3
		listening     = "0A"
	)
	rows := append(readLines("/proc/net/tcp"), readLines("/proc/net/tcp6")...)
	return slices.ContainsFunc(rows, func(row string) bool {
		columns := strings.Fields(row)
		return len(columns) > stateColumn && columns[stateColumn] == listening &&
			strings.HasSuffix(columns[addressColumn], fmt.Sprintf(":%04X", port))
	})
}

// login finds a registry's refusal, where the user's settings have a login that commands do not get.
func (e explainer) login() string {
	if !mentions(e.output, failedLogins...) {
		return ""
	}
	var files []string
	for _, file := range e.layout.settings {
		if file.hadLogin && !e.layout.isGranted(file.usual) {
			files = append(files, e.layout.locator.short(e.layout.locator.locate(file.usual)))
		}
	}
	if len(files) == 0 && exists(e.layout.locator.expand("~/.netrc")) && !e.layout.isGranted("~/.netrc") {
		files = []string{"~/.netrc"}
	}
	if len(files) == 0 {
		return ""
	}
	return hint("The sandbox keeps back the logins in "+strings.Join(files, ", "), allowRead, quoted(files...)...)
}

func (e explainer) variable() string {
	words := wordPattern().FindAllString(e.output, -1)
	inFence := e.walls.strength() == Fence
	named := slices.DeleteFunc(slices.Clone(e.layout.withheld), func(name string) bool {
		const shortest = 3
		isNamed := len(name) >= shortest && slices.Contains(words, name)
		return !isNamed || inFence && isProxyVariable(name) || proc.Getenv(proc.Environ(), name) == ""
	})
	if len(named) == 0 {
		return ""
	}
	return hint("The sandbox withholds "+strings.Join(named, ", "), "security: passEnv", quoted(named...)...)
}

// workspace finds a Go module that only the user's ignored go.work provides.
func (e explainer) workspace() string {
	const name = "go.work"
	missing := exists(filepath.Join(e.policy.Root, name)) && !exists(filepath.Join(e.policy.Worktree, name))
	if !missing || !mentions(e.output, "go.mod", "go.sum", "main module", "go get", "go: ", "is not in std") {
		return ""
	}
	const cause = "Your checkout has a go.work that is not committed, which a worktree therefore lacks"
	return hint(cause, "copy", quoted(name)...)
}

// dotFolder finds Express's refusal to serve any file below a folder whose name starts with a dot.
func (e explainer) dotFolder() string {
	if !strings.Contains(e.Dir(), "/.") || !strings.Contains(e.output, "NotFoundError") || e.walls.strength() != Fence {
		return ""
	}
	return "The worktree lies below a folder whose name starts with a dot, from which Express serves no file. " +
		"To move it, add this to ~/.phax/config.cue:\n  state: root: \"~/phax-state\""
}
