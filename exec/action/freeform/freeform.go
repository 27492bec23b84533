// Package freeform has a model find the phases in Markdown that has no phase headings,
// and caches them where compiling the plan finds them.
package freeform

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/google/renameio/v2"

	"phax.dev/phax/eval"
	"phax.dev/phax/eval/dag"
	"phax.dev/phax/eval/extract"
	"phax.dev/phax/eval/markdown"
	"phax.dev/phax/exec/agent"
	"phax.dev/phax/exec/fault"
	"phax.dev/phax/exec/host/sandbox"
	"phax.dev/phax/exec/load"
	"phax.dev/phax/providers"
)

// Document is free-form text whose phases a model must find.
type Document struct {
	path, text string
	// cache is the file for the model's answer.
	cache string
}

// Pending returns the document at path, or nil if it needs no model: if it is not free-form or,
// without refresh, if its phases are cached. It needs no valid configuration.
func Pending(ctx context.Context, path string, refresh bool) (*Document, error) {
	if !markdown.Is(path) {
		return nil, nil
	}
	root := eval.Root(".")
	home, err := load.Home(ctx, root)
	if err != nil {
		return nil, err
	}
	bare := &eval.Project{Root: root, Config: dag.Config{Home: home}}
	text, cache, free := bare.FreeForm(path)
	if !free {
		return nil, nil
	}
	if _, err := os.Stat(cache); err == nil && !refresh {
		return nil, nil
	}
	return &Document{path: path, text: text, cache: cache}, nil
}

// Extractor finds the phases of documents.
type Extractor struct {
	Project *eval.Project
	// Choice and Priority select the model.
	Choice   dag.Choice
	Priority []string
	// BudgetUSD, if set, bounds the call.
	BudgetUSD float64
	// Notify is told what a person should know.
	Notify func(message string)
}

// Extract makes one call without tools, caches the answer if that is a valid plan, and returns what it has used.
func (x Extractor) Extract(ctx context.Context, routing dag.Routing, doc *Document) (providers.Usage, error) {
	prompt, schema := extract.Request(doc.text)
	// An empty folder keeps the repository's instructions out of the call.
	dir, err := os.MkdirTemp("", "phax-extract-")
	if err != nil {
		return providers.Usage{}, err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	caller, err := x.caller(routing, doc, dir)
	if err != nil {
		return providers.Usage{}, err
	}
	outcome, err := caller.Ask(ctx, agent.Question{
		Prompt: prompt,
		Access: providers.NoTools,
		Schema: schema,
		Env:    []string{"PHAX_PHASE=extract", "PHAX_STEP=work"},
	})
	if err == nil {
		err = doc.keep(x.Project.Root, outcome.Message)
	}
	return caller.Used, err
}

func (x Extractor) caller(routing dag.Routing, doc *Document, dir string) (*agent.Caller, error) {
	config := x.Project.Config
	var budgets agent.Budgets
	if x.BudgetUSD > 0 {
		spent := fault.New(fault.Limit, "the budget was spent before the phases of %s were found", doc.path).
			Then("run it again with a higher --budget")
		budgets = agent.Budgets{{LeftUSD: x.BudgetUSD, Stop: spent}}
	}
	routes, err := agent.Resolve(routing, agent.Wish{
		Choice:   x.Choice,
		Mode:     config.Security.Mode,
		Priority: x.Priority,
		Budgeted: len(budgets) > 0,
	})
	if err != nil {
		return nil, err
	}
	return &agent.Caller{
		Routes: routes,
		Policy: sandbox.Policy{
			Security: config.Security,
			Root:     x.Project.Root,
			Worktree: eval.Abs(dir),
			State:    config.Home,
		},
		Limits:  config.Agent,
		Budgets: budgets,
		OnRoute: func(route providers.Route, login providers.Account) {
			const asking = "%s has no phase headings; asking %s for its phases, on %s"
			x.Notify(fmt.Sprintf(asking, doc.path, route.Model, login))
		},
	}, nil
}

// keep caches a model's answer, if it is a valid plan. One that is not stays beside the cache, for a person to read.
func (doc *Document) keep(root, message string) error {
	check := func(object []byte) error { return extract.Check(string(object)) }
	answer, problem := agent.Decode[json.RawMessage](message, check)
	if problem != nil {
		answer = []byte(message)
	}
	if err := os.MkdirAll(filepath.Dir(doc.cache), 0o700); err != nil {
		return err
	}
	unchecked := strings.TrimSuffix(doc.cache, ".json") + ".unchecked.json"
	if err := renameio.WriteFile(unchecked, answer, 0o644); err != nil {
		return err
	}
	if problem == nil {
		bare := &eval.Project{Root: root}
		_, _, problem = bare.Plan(unchecked, nil)
	}
	if problem != nil {
		return fault.New(fault.Agent, "the model's answer is not a valid plan").
			Showing(problem.Error()).
			Then("give %s headings like ## phase-01 — Title, then phax vet %s", doc.path, dag.Quote(doc.path))
	}
	return os.Rename(unchecked, doc.cache)
}
