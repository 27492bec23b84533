package dag

// Config is the project's configuration, with all layers merged.
type Config struct {
	Name string `json:"name,omitempty"`
	// Home is the absolute folder for state: PHAX_HOME, else state.root, else ~/.phax.
	Home     string   `json:"home" from:"-"`
	Commands Commands `json:"commands"`
	// SetupInputs are the globs whose change makes setup run again.
	SetupInputs []string `json:"setupInputs" as:"paths"`
	// Manifests are the globs whose change by an agent makes the lock commands run.
	Manifests []string `json:"manifests" as:"paths"`
	// LockFiles are the globs whose conflicts the lock commands settle.
	LockFiles []string `json:"lockFiles,omitempty" as:"paths"`
	// Tests and TestSettings are globs, of which the last that covers a path decides. One that starts with ! says no.
	Tests        []string `json:"tests,omitempty" as:"paths"`
	TestSettings []string `json:"testSettings,omitempty" as:"paths"`
	Copy         []string `json:"copy,omitempty" as:"paths"`
	// Protect holds the built-in globs and the project's.
	Protect            []string       `json:"protect" as:"paths"`
	Agent              Agent          `json:"agent"`
	Jobs               int            `json:"jobs"`
	GateJobs           int            `json:"gateJobs"`
	Security           Security       `json:"security" from:"-"`
	FileReconciliation Reconciliation `json:"fileReconciliation" from:"fileReconciliation.mode"`
	Orient             Command        `json:"orient,omitzero" from:"orient.command"`
	Commit             Committing     `json:"commit,omitzero"`
	Records            Records        `json:"records"`
	Review             Review         `json:"review"`
	Publish            Publish        `json:"publish"`
	Executor           Executor       `json:"executor"`
}

// Commands prepare and clean up a worktree.
type Commands struct {
	Setup   []Command `json:"setup,omitempty"`
	Lock    []Command `json:"lock,omitempty"`
	Cleanup []Command `json:"cleanup,omitempty"`
	// Timeout bounds each of them, and the orient command.
	Timeout Duration `json:"timeout"`
}

// Agent bounds agent calls.
type Agent struct {
	MaxFixAttempts int      `json:"maxFixAttempts"`
	Timeout        Duration `json:"timeout"`
	IdleTimeout    Duration `json:"idleTimeout"`
	// Retries is how often a call is repeated after a passing error.
	Retries int `json:"retries"`
	// Backoff is the first pause before such a repeat; it doubles each time.
	Backoff Duration `json:"backoff"`
	// MaxWait is the longest wait for a usage limit to reset.
	MaxWait     Duration `json:"maxWait"`
	ExtractPlan Choice   `json:"extractPlan"`
}

// Reconciliation says what a change that deviates from a phase's files does.
type Reconciliation string

// With Fail, a deviation fails like a gate.
const (
	ReportOnly Reconciliation = "report_only"
	Warn       Reconciliation = "warn"
	Fail       Reconciliation = "fail"
)

// Committing says how phax makes its commits.
type Committing struct {
	Signoff bool `json:"signoff,omitempty"`
	// Signer is the name and address to sign off with. A run sets it as it starts, so that workers use the user's.
	Signer string `json:"signer,omitempty" from:"-"`
}

// Records says what records hold and where they are synced to.
type Records struct {
	Transcript bool `json:"transcript"`
	// Remote is a remote's name or a URL; empty when no destination is configured.
	Remote   string `json:"remote,omitempty" from:"-"`
	AutoPush bool   `json:"autoPush"`
}

// Review configures the reviews by an agent.
type Review struct {
	// AutoCompliance runs the compliance review when a run finishes.
	AutoCompliance bool   `json:"autoCompliance" from:"compliance.enabled"`
	Compliance     Choice `json:"compliance"`
	Code           Choice `json:"code"`
}

// Publish configures the pull request.
type Publish struct {
	Auto              bool   `json:"auto"`
	Remote            string `json:"remote"`
	PushBranch        bool   `json:"pushBranch"`
	CreatePullRequest bool   `json:"createPullRequest"`
	BaseBranch        string `json:"baseBranch,omitempty"`
	Title             string `json:"title,omitempty"`
}

// Executor says where phases run.
type Executor struct {
	Kind             ExecutorKind `json:"kind"`
	Address          string       `json:"address,omitempty"`
	Namespace        string       `json:"namespace,omitempty"`
	TaskQueue        string       `json:"taskQueue"`
	Remote           string       `json:"remote"`
	HeartbeatTimeout Duration     `json:"heartbeatTimeout"`
}

// ExecutorKind names an executor.
type ExecutorKind string

// The executors.
const (
	Local    ExecutorKind = "local"
	Temporal ExecutorKind = "temporal"
)
