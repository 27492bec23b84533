package runner

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"phax.dev/phax/eval/dag"
	"phax.dev/phax/exec/agent"
	"phax.dev/phax/exec/fault"
	"phax.dev/phax/exec/git"
	"phax.dev/phax/exec/pool"
	"phax.dev/phax/exec/prompt"
	"phax.dev/phax/exec/sandbox"
	"phax.dev/phax/exec/state"
	"phax.dev/phax/exec/store"
	"phax.dev/phax/providers"
)

// The endings of the two files that each agent call leaves in its node's folder.
const (
	PromptSuffix     = ".prompt.md"
	TranscriptSuffix = ".jsonl"
)

// invoke starts the agent's CLI once.
func (t *task) invoke(ctx context.Context, route providers.Route, again bool) (outcome providers.Outcome, err error) {
	w, step := t.work, t.work.Call.Step
	request, err := t.request(ctx, again)
	if err != nil {
		return outcome, err
	}
	transcript, err := t.openCall(step, request.Prompt)
	if err != nil {
		return outcome, err
	}
	defer func() { err = errors.Join(err, transcript.Close()) }()
	policy := t.policy()
	enforced := agent.Enforced(route, policy, request.Commands)
	if err := t.writeSecurity(&enforced); err != nil {
		return outcome, err
	}
	if err := t.slot.Begin(pool.Editing); err != nil {
		return outcome, err
	}
	w.Provider, w.Model, w.Effort = route.Provider, route.Model, route.Effort
	t.emit(state.CallStarted{Step: step, Provider: route.Provider, Model: route.Model, Effort: route.Effort})
	t.log.printf("== %s call to %s (%s)", step, route.Provider, route.Model)

	// An agent whose session cannot be saved is stopped: a crash would have it paid twice.
	calling, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	saved := ""
	outcome, err = agent.Run(calling, agent.Call{
		Route: route, Request: request, Policy: policy, Env: t.environment(step), Owner: t.slot.Path, Transcript: transcript, Masker: t.masker,
		Timeout: time.Duration(t.job.Phase.Timeout), Idle: time.Duration(t.job.Config.Agent.IdleTimeout),
		OnUpdate: func(u providers.Update) {
			if u.Session != "" && u.Session != saved {
				w.Session.ID, saved = u.Session, u.Session
				if err := w.Save(t.repo, t.job.CheckpointRef()); err != nil {
					stop(err)
				}
			}
			if u.CostUSD > 0 && t.phaseAllowance(w.SpentUSD+u.CostUSD) <= 0 {
				stop(t.overBudget(true))
			}
			if u.Activity = t.masker.String(u.Activity); u.Activity != "" {
				t.log.printf("%s", u.Activity)
			}
			if u.Activity != "" || u.CostUSD > 0 {
				t.emit(state.CallProgressed{Activity: u.Activity, CostUSD: u.CostUSD})
			}
		},
	})
	if err != nil && calling.Err() != nil {
		err = context.Cause(calling)
	}
	if outcome.Session.ID != "" {
		w.Session = outcome.Session
	}
	w.Usage, w.SpentUSD, t.spentUSD = w.Usage.Plus(outcome.Usage), w.SpentUSD+outcome.Usage.CostUSD, t.spentUSD+outcome.Usage.CostUSD
	if f := outcome.Failure; f != nil {
		f.Message, f.Excerpt = t.masker.String(f.Message), t.masker.String(f.Excerpt)
		t.log.printf("== the call failed: %s", f.Message)
	}
	if err == nil && outcome.Failure == nil {
		// A crash from here on finds the reply under the ref, and the change in the worktree.
		w.Call.Reply = new(t.masker.String(clip(outcome.Message)))
		err = w.Save(t.repo, t.job.CheckpointRef())
	}
	t.emit(state.CallFinished{Session: w.Session, Usage: outcome.Usage, Failure: outcome.Failure})
	return outcome, err
}

// request puts the work's call into words. A session that is new, or that may
// not have heard the phase's prompt before it was cut short, gets the brief.
func (t *task) request(ctx context.Context, again bool) (providers.Request, error) {
	w := t.work
	var parts []string
	if again {
		parts = append(parts, prompt.Interrupted)
	}
	if w.Session.ID == "" || w.Call.Prompt == "" {
		brief, err := t.brief(ctx)
		if err != nil {
			return providers.Request{}, err
		}
		parts = append(parts, brief.String())
	}
	request := providers.Request{Prompt: strings.Join(append(parts, w.Call.Prompt), "\n"), Dir: t.slot.Path, Session: w.Session}
	for _, g := range t.job.gates() {
		request.Commands = append(request.Commands, g.Command)
	}
	// Where only listed commands may run, an agent has no other way to delete a file.
	if len(t.job.Phase.Files.Delete) > 0 {
		request.Commands = append(request.Commands, dag.Command{Argv: []string{"rm"}}, dag.Command{Argv: []string{"mv"}})
	}
	if left := min(t.runAllowance(), t.phaseAllowance(w.SpentUSD)); !math.IsInf(left, 1) {
		request.BudgetUSD = left
	}
	return request, nil
}

// openCall stores a call's prompt, and returns the file for its transcript.
func (t *task) openCall(step state.Step, text string) (*os.File, error) {
	if err := os.MkdirAll(t.dir, 0o700); err != nil {
		return nil, err
	}
	entries, err := os.ReadDir(t.dir)
	if err != nil {
		return nil, err
	}
	entries = slices.DeleteFunc(entries, func(e fs.DirEntry) bool { return !strings.HasSuffix(e.Name(), PromptSuffix) })
	name := fmt.Sprintf("%03d-%s", len(entries)+1, step)
	t.work.Calls = append(t.work.Calls, name)
	if err := os.WriteFile(filepath.Join(t.dir, name+PromptSuffix), []byte(t.masker.String(text)), 0o600); err != nil {
		return nil, err
	}
	return os.OpenFile(filepath.Join(t.dir, name+TranscriptSuffix), os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
}

// callFiles stores the prompts of the work's calls in git, and their transcripts if records are to hold them.
func (t *task) callFiles() ([]git.File, error) {
	files, suffixes := slices.Clone(t.work.Files), []string{PromptSuffix}
	if t.job.Config.Records.Transcript {
		suffixes = append(suffixes, TranscriptSuffix)
	}
	earlier := len(slices.DeleteFunc(slices.Clone(files), func(f git.File) bool { return !strings.HasSuffix(f.Path, PromptSuffix) }))
	for i, name := range t.work.Calls {
		_, step, _ := strings.Cut(name, "-")
		for _, suffix := range suffixes {
			file, err := os.Open(filepath.Join(t.dir, name+suffix))
			if errors.Is(err, fs.ErrNotExist) {
				// The call was made on another machine, or its run was archived.
				continue
			} else if err != nil {
				return nil, err
			}
			id, err := t.repo.WriteBlob(file)
			if err := errors.Join(err, file.Close()); err != nil {
				return nil, err
			}
			path := fmt.Sprintf("%03d-%s%s", earlier+i+1, step, suffix)
			files = append(slices.DeleteFunc(files, func(f git.File) bool { return f.Path == path }), git.File{Path: path, ID: id})
		}
	}
	return files, nil
}

// SecurityName is the file in a node's folder that holds its Security.
const SecurityName = "security.json"

// Security is what was really enforced on a node.
type Security struct {
	Version  int                 `json:"version"`
	Profile  string              `json:"profile"`
	Mode     dag.Mode            `json:"mode"`
	Commands sandbox.Enforcement `json:"commands"`
	// Agent is absent if no agent was called.
	Agent *agent.Enforcement `json:"agent,omitempty"`
}

// writeSecurity notes what is enforced, before the first command and before each agent call.
func (t *task) writeSecurity(onAgent *agent.Enforcement) error {
	if onAgent == nil && (t.securityNoted || t.work != nil && len(t.work.Calls) > 0) {
		return nil
	}
	t.securityNoted = true
	s := t.job.Config.Security
	report := Security{Version: store.Version, Profile: s.Profile, Mode: s.Mode, Commands: t.policy().Enforced(), Agent: onAgent}
	return store.WriteJSON(filepath.Join(t.dir, SecurityName), report)
}

func (t *task) policy() sandbox.Policy {
	security := t.job.Config.Security
	security.AgentCommands = slices.Concat(security.AgentCommands, t.job.Plan.RequiredCommands)
	return t.Policy(security, t.slot.Path, t.slot.Tmp())
}

// note tells the log and anyone watching what the node is waiting for.
func (t *task) note(format string, args ...any) {
	t.log.printf("== "+format, args...)
	t.emit(state.CallProgressed{Activity: fmt.Sprintf(format, args...)})
}

// repair is call for a conflict or a red gate, which stands as it is if no agent is to be had.
func (t *task) repair(ctx context.Context, step state.Step, text string, cause *refusal) error {
	err := t.call(ctx, step, text+prompt.Advice(t.advice()))
	if stop, ok := errors.AsType[*fault.Error](err); ok && stop.Kind == fault.Preflight {
		cause.why += "; no agent can repair it: " + stop.Message
		return t.giveUp(cause)
	}
	return err
}
