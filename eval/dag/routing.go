package dag

// The providers that phax has adapters for. Routing ends at Claude Code, the hub
// that equivalences are stated against.
const (
	Hub   = "claude-code"
	Codex = "codex-cli"
	Vibe  = "mistral-vibe"
)

// Efforts returns the effort levels, from the lowest to the highest.
func Efforts() []string {
	return []string{"none", "off", "low", "medium", "high", "xhigh", "max", "ultra", "ultracode"}
}

// Routing says which agent CLIs there are, and which of their models stands for which.
type Routing struct {
	ProviderPriority []string `json:"providerPriority"`
	AllowDowngrade   bool     `json:"allowDowngrade"`
	// Equivalence is keyed by model, then by effort or AnyEffort.
	Equivalence map[string]map[string]Equivalent `json:"equivalence"`
	// Aliases map a requested name to a family or a model.
	Aliases   map[string]string   `json:"requestedModelNormalization"`
	Providers map[string]Provider `json:"providers"`
}

// AnyEffort keys an equivalence that holds effort for effort.
const AnyEffort = "*"

// Equivalent is the Claude model that another model stands for.
type Equivalent struct {
	Claude string `json:"claude"`
	// Effort is empty for "the same effort".
	Effort string `json:"effort,omitempty"`
	// Relation is what the other model is when it replaces the Claude one.
	Relation Relationship `json:"relation"`
}

// Relationship says how a selected model compares with the requested one.
type Relationship string

// The relationships.
const (
	Exact        Relationship = "exact"
	SameClass    Relationship = "equivalent"
	Upgrade      Relationship = "upgrade"
	Fallback     Relationship = "fallback"
	Downgrade    Relationship = "downgrade"
	NoEquivalent Relationship = "no_equivalent"
)

// Provider is an agent CLI with its models.
type Provider struct {
	Enabled bool `json:"enabled"`
	// MaxJobs bounds the phases that use the provider at once; zero for no limit.
	MaxJobs  int               `json:"maxJobs,omitempty"`
	Families map[string]Family `json:"families"`
	CLI
}

// HandsOver reports whether a provider's CLI can pass its commands to phax, away from its login, as secure mode needs.
func HandsOver(provider string, cli CLI) bool {
	return cli.Declared == nil && (provider == Hub || provider == Codex)
}

// SharesItsLogin says why secure mode does not run any other CLI.
const SharesItsLogin = "cannot keep its login from its commands, as secure mode needs; isolated mode can run it"

// Family is a line of models, the preferred one first.
type Family struct {
	Models []Model `json:"models"`
}

// Model is an entry of the catalog.
type Model struct {
	ID      string   `json:"id"`
	Efforts []string `json:"efforts"`
	Status  string   `json:"status,omitempty"`
	Price   Price    `json:"price,omitzero"`
}

// Deprecated reports whether the model is on its way out.
func (m Model) Deprecated() bool { return m.Status == "deprecated" }

// Price is in US dollars per million tokens. The zero value means unknown.
type Price struct {
	Input      float64 `json:"input"`
	Output     float64 `json:"output"`
	CacheRead  float64 `json:"cacheRead"`
	CacheWrite float64 `json:"cacheWrite"`
}

// CLI says how to start a provider's program, and what it needs inside a sandbox.
type CLI struct {
	Executable string `json:"executable"`
	// Install is the command that installs the program.
	Install string `json:"install,omitempty"`
	// Domains are the hosts of its service; BaseURLEnv are variables that name another.
	Domains    []string `json:"domains,omitempty"`
	BaseURLEnv []string `json:"baseURLEnv,omitempty"`
	// KeyEnv are the variables that hold its login, the one that wins first.
	KeyEnv []string `json:"keyEnv,omitempty"`
	// SettingsEnv are its other variables, if it shares its sandbox with its commands.
	SettingsEnv Names `json:"settingsEnv,omitempty"`
	// StateDir holds its login and sessions, unless the variable StateEnv moves it.
	StateDir string `json:"stateDir,omitempty"`
	StateEnv string `json:"stateEnv,omitempty"`
	// StateWrite and StateRead are the entries of that folder which the sandbox lets it write and read.
	StateWrite []string `json:"stateWrite,omitempty"`
	StateRead  []string `json:"stateRead,omitempty"`
	// ModelEnvVar and DefaultAgent are for Mistral Vibe.
	ModelEnvVar  string `json:"modelEnvVar,omitempty"`
	DefaultAgent string `json:"defaultAgent,omitempty"`
	// Declared describes a CLI for which phax has no adapter of its own.
	Declared *Declared `json:"declared,omitempty"`
}

// Declared is an agent CLI described as data. Its words may hold the placeholders
// {model}, {effort}, {session}, {dir}, {files} and {prompt}.
type Declared struct {
	Args []string `json:"args"`
	// Each of these is added to Args when its case holds.
	Start     []string `json:"start,omitempty"`
	Resume    []string `json:"resume,omitempty"`
	Effort    []string `json:"effort,omitempty"`
	ReadWrite []string `json:"readWrite,omitempty"`
	ReadOnly  []string `json:"readOnly,omitempty"`
	NoTools   []string `json:"noTools,omitempty"`
	NoMCP     []string `json:"noMCP,omitempty"`
	NoWeb     []string `json:"noWeb,omitempty"`
	// Interactive replaces Args for a person's session; InteractivePrompt opens it with a prompt.
	Interactive       []string          `json:"interactive,omitempty"`
	InteractivePrompt []string          `json:"interactivePrompt,omitempty"`
	Env               map[string]string `json:"env,omitempty"`
	// Files are written to the folder {files} for the call.
	Files map[string]string `json:"files,omitempty"`
	// Events read stdout as JSON lines. With none, all of stdout is the last message.
	Events   []EventRule   `json:"events,omitempty"`
	Failures []FailureRule `json:"failures,omitempty"`
}

// EventRule reads the lines whose fields have the values in When. Its strings are paths into the line.
type EventRule struct {
	When    map[string]string `json:"when"`
	Session string            `json:"session,omitempty"`
	// Message replaces the last message; Text adds to it; Tool starts it afresh.
	Message string `json:"message,omitempty"`
	Text    string `json:"text,omitempty"`
	Tool    string `json:"tool,omitempty"`
	Error   string `json:"error,omitempty"`
	// Done marks the line that ends a successful call.
	Done      bool   `json:"done,omitempty"`
	Input     string `json:"input,omitempty"`
	Output    string `json:"output,omitempty"`
	CacheRead string `json:"cacheRead,omitempty"`
	// Total gives the output tokens, as what is left after the input and cached ones.
	Total   string `json:"total,omitempty"`
	CostUSD string `json:"costUSD,omitempty"`
}

// FailureRule classifies a failed call by its exit code and the CLI's own error message.
type FailureRule struct {
	Exit     []int  `json:"exit,omitempty"`
	Contains string `json:"contains,omitempty"`
	Kind     string `json:"kind"`
}
