package runner_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"phax.dev/phax/eval/dag"
	"phax.dev/phax/exec/check"
	"phax.dev/phax/exec/repo/record"
	"phax.dev/phax/exec/run/state"
	"phax.dev/phax/exec/work"
	"phax.dev/phax/providers"
)

func command(argv ...string) dag.Command { return dag.Command{Argv: argv} }

// pinnedJob returns a job of the given kind, with a value in every field that its keys read.
func pinnedJob(kind state.Kind) *work.Job {
	job := &work.Job{
		Run:  "nightly",
		Node: state.Vertex{ID: "api", Kind: kind, For: "api"},
		Plan: dag.Plan{
			Name:    "shop",
			Context: "A small shop.",
			Gates: []dag.Gate{
				{Command: dag.Command{Env: []string{"CI=1"}, Argv: []string{"go", "test", "./..."}}},
				{Command: command("npm", "run", "lint all"), Dir: "web"},
				{Command: command("make", "e2e"), Firing: dag.Terminal},
			},
		},
		Phase: dag.Phase{Choice: dag.Choice{Model: "sonnet", Effort: "high"}},
		Config: dag.Config{
			Commands:           dag.Commands{Setup: []dag.Command{command("npm", "ci"), command("make", "tools")}},
			Protect:            []string{"phax.cue", ".github"},
			Security:           dag.Security{Mode: dag.Secure},
			FileReconciliation: dag.Warn,
		},
		BaseTree: "base-tree",
		Parents: []work.Parent{
			{ID: "schema", Commit: "schema-commit", Tree: "schema-tree"},
			{ID: "auth", Commit: "auth-commit", Tree: "auth-tree"},
		},
		Needs: []work.Need{{ID: "schema", WorkID: "schema-work"}, {ID: "auth", WorkID: "auth-work"}},
	}
	if kind.IsPhase() {
		job.Inputs = "inputs-digest"
		job.Parents = []work.Parent{{ID: "@join", Commit: "join-commit", Tree: "join-tree"}}
		job.Phase.Gates = []dag.Gate{{Command: command("go", "vet")}}
		job.Phase.Files = dag.Files{
			Create:   []string{"b.go", "a.go"},
			Edit:     []string{"main.go"},
			Optional: []string{"docs/**"},
			Delete:   []string{"old.go"},
		}
	}
	switch kind {
	case state.AgentPhase:
		job.Phase.Prompt = "Add the API."
	case state.CommandPhase:
		job.Phase.Run = dag.Command{Env: []string{"MODE=all"}, Argv: []string{"go", "generate", "a b"}}
	case state.Join:
		job.Node.ID = "@join"
	case state.ResultKind:
		job.Node.ID = state.ResultID
	}
	return job
}

func printKey(title string, key record.Key) string {
	text := title + " " + key.Sum() + "\n"
	for _, line := range key {
		text += "  " + line.Name + ": " + line.Value + "\n"
	}
	return text
}

// These values must never change: every user would pay for their finished phases again.
var pinnedKeys = map[state.Kind]string{
	state.AgentPhase: `
definition 6dd1d05d60c2eba35381a6ae6faede4b
  plan: shop
  id: api
  context: a49ee3728d87c87c1f679b513e8002e3
  prompt: c0785030c72b90c71ce3da99888b0f98
  files.create: 497846c4bfbc496ab18a3848788ab088
  files.edit: 197cb25727b41166f465dc2ab89fb1df
  files.optional: 132d1444720585138699b180c2c54253
  files.delete: b45cea811d2eb5df4c8079317c5580cb
  inputs: inputs-digest
  model: sonnet
  effort: high
  the work of auth: auth-work
  the work of schema: schema-work
checks 0460c40290d7b8dd6ccc22c2e8700197
  gates: dd5bef99bd7b6385f5a2f77afae17a9a
  setup: 1202250bc4cae3af12a1b8858a75f3f0
  protect: 226c48d9d37506c918d95da7828f3ce7
  security mode: secure
input join-tree
record shop/api/6dd1d05d60c2eba35381a6ae6faede4b
checkpoint refs/phax/work/nightly/api/6dd1d05d60c2eba35381a6ae6faede4b
`,
	state.CommandPhase: `
definition c50824a008dfe26ca6eef94770c5e35c
  plan: shop
  id: api
  context: a49ee3728d87c87c1f679b513e8002e3
  command: ffe5723c2d01af4fc2066dd6f98aea1c
  files.create: 497846c4bfbc496ab18a3848788ab088
  files.edit: 197cb25727b41166f465dc2ab89fb1df
  files.optional: 132d1444720585138699b180c2c54253
  files.delete: b45cea811d2eb5df4c8079317c5580cb
  inputs: inputs-digest
  the work of auth: auth-work
  the work of schema: schema-work
checks 0460c40290d7b8dd6ccc22c2e8700197
  gates: dd5bef99bd7b6385f5a2f77afae17a9a
  setup: 1202250bc4cae3af12a1b8858a75f3f0
  protect: 226c48d9d37506c918d95da7828f3ce7
  security mode: secure
input join-tree
record shop/api/c50824a008dfe26ca6eef94770c5e35c
checkpoint refs/phax/work/nightly/api/c50824a008dfe26ca6eef94770c5e35c
`,
	state.Join: `
definition b8689d1f73eea083e7c840cdb36b11a3
  plan: shop
  id: @join
  the work of auth: auth-work
  the work of schema: schema-work
checks 471365b765ce781d8f93e0b8cbd8eb69
  gates: 560e717c3893aeefc7104f5a2e05de60
  setup: 1202250bc4cae3af12a1b8858a75f3f0
  protect: 226c48d9d37506c918d95da7828f3ce7
  security mode: secure
input 05c924ce271d98eb2f96d5102432a2fc
record shop/@join/b8689d1f73eea083e7c840cdb36b11a3
checkpoint refs/phax/work/nightly/@join/b8689d1f73eea083e7c840cdb36b11a3
`,
	state.ResultKind: `
definition ef844216a39ead7e62db364b10540891
  plan: shop
  id: @result
  the work of auth: auth-work
  the work of schema: schema-work
checks 848333164b1257d87924dc708a8dbb90
  gates: d75a844e071d2e93921d7db4798c7e47
  setup: 1202250bc4cae3af12a1b8858a75f3f0
  protect: 226c48d9d37506c918d95da7828f3ce7
  security mode: secure
input 05c924ce271d98eb2f96d5102432a2fc
record shop/@result/ef844216a39ead7e62db364b10540891
checkpoint refs/phax/work/nightly/@result/ef844216a39ead7e62db364b10540891
`,
}

func TestKeysStayAsReleased(t *testing.T) {
	for kind, want := range pinnedKeys {
		job := pinnedJob(kind)
		got := "\n" + printKey("definition", job.Definition()) + printKey("checks", check.Key(job)) +
			"input " + job.Input() + "\nrecord " + job.RecordName() + "\ncheckpoint " + job.CheckpointRef() + "\n"
		if got != want {
			t.Errorf("the keys of %s are%swant%s", kind, got, want)
		}
	}
}

func TestKeysLeaveOutWhatIsNotSet(t *testing.T) {
	job := &work.Job{
		Node:   state.Vertex{ID: "api", Kind: state.AgentPhase},
		Plan:   dag.Plan{Name: "shop"},
		Config: dag.Config{FileReconciliation: dag.Fail},
	}
	const want = `
definition 045d64bd7f64c48f3e84711f43c50843
  plan: shop
  id: api
checks 9c8aa7b425cd4ebcec62881d2e575339
  file reconciliation: fail
`
	if got := "\n" + printKey("definition", job.Definition()) + printKey("checks", check.Key(job)); got != want {
		t.Errorf("the keys are%swant%s", got, want)
	}
}

// changedKeys names the keys that edit changes, or returns "".
func changedKeys(kind state.Kind, edit func(*work.Job)) string {
	before, after := pinnedJob(kind), pinnedJob(kind)
	edit(after)
	var changed []string
	if before.Definition().Sum() != after.Definition().Sum() {
		changed = append(changed, "definition")
	}
	if check.Key(before).Sum() != check.Key(after).Sum() {
		changed = append(changed, "checks")
	}
	if before.Input() != after.Input() {
		changed = append(changed, "input")
	}
	return strings.Join(changed, " ")
}

func swap[T any](items []T) { items[0], items[1] = items[1], items[0] }

func TestWhichFieldChangesWhichKey(t *testing.T) {
	type job = *work.Job
	var (
		every   = []state.Kind{state.AgentPhase, state.CommandPhase, state.Join, state.ResultKind}
		agents  = every[:1]
		phases  = every[:2]
		merges  = every[2:]
		results = every[3:]
	)
	for _, c := range []struct {
		field string
		// The edit changes key for these kinds, and no key for the others.
		key   string
		kinds []state.Kind
		edit  func(job)
	}{
		{"plan name", "definition", every, func(j job) { j.Plan.Name = "other" }},
		{"id", "definition", every, func(j job) { j.Node.ID = "other" }},
		{"work of a need", "definition", every, func(j job) { j.Needs[0].WorkID = "other" }},
		{"id of a need", "definition", every, func(j job) { j.Needs[0].ID = "other" }},
		{"number of needs", "definition", every, func(j job) { j.Needs = j.Needs[:1] }},
		{"context", "definition", phases, func(j job) { j.Plan.Context = "other" }},
		{"prompt", "definition", phases, func(j job) { j.Phase.Prompt = "other" }},
		{"command", "definition", phases, func(j job) { j.Phase.Run.Argv = []string{"other"} }},
		{"command's variables", "definition", phases, func(j job) { j.Phase.Run.Env = []string{"A=b"} }},
		{"files.create", "definition", phases, func(j job) { j.Phase.Files.Create = []string{"other"} }},
		{"files.edit", "definition", phases, func(j job) { j.Phase.Files.Edit = []string{"other"} }},
		{"files.optional", "definition", phases, func(j job) { j.Phase.Files.Optional = []string{"other"} }},
		{"files.delete", "definition", phases, func(j job) { j.Phase.Files.Delete = []string{"other"} }},
		{"inputs", "definition", phases, func(j job) { j.Inputs = "other" }},
		{"model", "definition", agents, func(j job) { j.Phase.Model = "opus" }},
		{"effort", "definition", agents, func(j job) { j.Phase.Effort = "low" }},

		{"project gate", "checks", every, func(j job) { j.Plan.Gates[0].Command = command("other") }},
		{"gate's variables", "checks", every, func(j job) { j.Plan.Gates[0].Command.Env = nil }},
		{"gate's folder", "checks", every, func(j job) { j.Plan.Gates[1].Dir = "other" }},
		{"order of gates", "checks", every, func(j job) { swap(j.Plan.Gates) }},
		{"phase gate", "checks", every, func(j job) { j.Phase.Gates = []dag.Gate{{Command: command("other")}} }},
		{"terminal gate", "checks", results, func(j job) { j.Plan.Gates[2].Command = command("other") }},
		{"gate's firing", "checks", every[:3], func(j job) { j.Plan.Gates[0].Firing = dag.Terminal }},
		{"setup", "checks", every, func(j job) { j.Config.Commands.Setup[0] = command("other") }},
		{"order of setup", "checks", every, func(j job) { swap(j.Config.Commands.Setup) }},
		{"protect", "checks", every, func(j job) { j.Config.Protect[0] = "other" }},
		{"security mode", "checks", every, func(j job) { j.Config.Security.Mode = dag.Unsafe }},
		{"failing reconciliation", "checks", every, func(j job) { j.Config.FileReconciliation = dag.Fail }},

		{"parent's tree", "input", every, func(j job) { j.Parents[0].Tree = "other" }},
		{"base tree", "input", merges, func(j job) { j.BaseTree = "other" }},
		{"order of parents", "input", merges, func(j job) { slices.Reverse(j.Parents) }},

		{field: "run", edit: func(j job) { j.Run, j.Command = "other", "other" }},
		{field: "force", edit: func(j job) { j.Node.Force = "token" }},
		{field: "answer", edit: func(j job) { j.Node.Question = state.Question{Text: "Which?", Answer: "This."} }},
		{field: "approval", edit: func(j job) { j.Node.Approve, j.Phase.Approve = true, true }},
		{field: "place in the graph", edit: func(j job) { j.Node.For, j.Node.Rank = "other", 9 }},
		{field: "titles", edit: func(j job) { j.Plan.Title, j.Phase.Title = "other", "other" }},
		{field: "plan's files", edit: func(j job) { j.Plan.Path, j.Plan.Sources = "other", []string{"other"} }},
		{field: "plan's model", edit: func(j job) { j.Plan.Model = "opus" }},
		{field: "commit message", edit: func(j job) { j.Phase.Commit.Subject = "other" }},
		{field: "escalation", edit: func(j job) { j.Phase.Escalate.Model = "opus" }},
		{field: "timeout", edit: func(j job) { j.Phase.Timeout = dag.Duration(time.Hour) }},
		{field: "fix attempts", edit: func(j job) { j.Phase.MaxFixAttempts = 7 }},
		{field: "budgets", edit: func(j job) { j.Phase.BudgetUSD, j.AllowanceUSD = 7, new(7.0) }},
		{field: "allowEmpty", edit: func(j job) { j.Phase.AllowEmpty = true }},
		{field: "order and repeats of files", edit: func(j job) {
			if files := j.Phase.Files.Create; len(files) > 0 {
				j.Phase.Files.Create = []string{files[1], files[0], files[1]}
			}
		}},
		{field: "order of needs", edit: func(j job) { swap(j.Needs) }},
		{field: "record of a need", edit: func(j job) { j.Needs[0].Record = "other" }},
		{field: "words of a need", edit: func(j job) { j.Needs[0].Title, j.Needs[0].Intent = "other", "other" }},
		{field: "parent's commit", edit: func(j job) { j.Parents[0].Commit = "other" }},
		{field: "route", edit: func(j job) { j.Route = &providers.Route{Provider: dag.Codex, Model: "other"} }},
		{field: "gate's timeout", edit: func(j job) { j.Plan.Gates[0].Timeout = dag.Duration(time.Hour) }},
		{field: "gate's surface", edit: func(j job) { j.Plan.Gates[0].Surface = "other" }},
		{field: "gate's output", edit: func(j job) { j.Plan.Gates[0].Output = dag.Diagnostics }},
		{field: "order of protect", edit: func(j job) { swap(j.Config.Protect) }},
		{field: "silent reconciliation", edit: func(j job) { j.Config.FileReconciliation = dag.ReportOnly }},
		{field: "lock commands", edit: func(j job) { j.Config.Commands.Lock = []dag.Command{command("other")} }},
		{field: "copy", edit: func(j job) { j.Config.Copy = []string{".env"} }},
		{field: "grants", edit: func(j job) { j.Config.Security.AllowRead = []string{"~/other"} }},
		{field: "jobs", edit: func(j job) { j.Config.Jobs, j.Config.GateJobs = 7, 7 }},
		{field: "state folder", edit: func(j job) { j.Config.Home = "/other" }},
	} {
		for _, kind := range every {
			want := ""
			if slices.Contains(c.kinds, kind) {
				want = c.key
			}
			if got := changedKeys(kind, c.edit); got != want {
				t.Errorf("%s of %s changes [%s], want [%s]", c.field, kind, got, want)
			}
		}
	}
}
