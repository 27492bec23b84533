package remote

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"phax.dev/phax/eval/dag"
	checks "phax.dev/phax/exec/check"
	"phax.dev/phax/exec/dialog"
	"phax.dev/phax/exec/fault"
	"phax.dev/phax/exec/repo/git"
	"phax.dev/phax/exec/repo/record"
	"phax.dev/phax/exec/run/store"
	"phax.dev/phax/exec/runner"
	"phax.dev/phax/exec/work"
)

// parcel is a job on its way to the remote.
type parcel struct {
	ref   string
	entry *entry
}

// workOf digests what a job's result depends on.
func workOf(job *work.Job) string {
	return record.Digest(job.Definition().Sum(), job.Input(), checks.Key(job).Sum(), job.Node.Force)
}

// submit claims a job and puts it on the remote.
func (x *Executor) submit(ctx context.Context, job *work.Job) (*claim, error) {
	dir := x.engine.Store.NodeDir(job.Run, job.Node.ID)
	files, err := sizes(dir)
	if err != nil {
		return nil, err
	}
	e, err := x.pack(job, dir, files)
	if err != nil {
		return nil, err
	}
	// Two people can run one plan at once, and neither's ticket may replace the other's.
	host, _ := os.Hostname()
	c := &claim{
		Ticket: Ticket{
			Format: Format, ID: "phax/" + job.Run + "/" + job.Node.ID + "/" + record.Digest(workOf(job), host, x.engine.Store.Dir),
			Ref: jobRefs + job.Run + "/" + rand.Text(), Job: e.id, Rank: job.Node.Rank,
			HeartbeatTimeout: time.Duration(job.Config.Executor.HeartbeatTimeout),
		},
		Node: job.Node.ID, Work: workOf(job), LogStart: files[store.LogName], Counted: map[string]int{},
	}
	if err := x.claims.save(c); err != nil {
		return nil, err
	}
	if err = x.engine.Repo.Update(git.Update{Ref: c.Ref, To: e.id}); err == nil {
		err = x.pushes.join(parcel{c.Ref, e})
	}
	if isRefusal(err) {
		// The secret may be in another job of the same push.
		err = x.send(ctx, []parcel{{c.Ref, e}})
	}
	if err != nil {
		return nil, errors.Join(err, x.release(ctx, c))
	}
	return c, nil
}

// pack stores a job with the earlier work that it may go on from.
func (x *Executor) pack(job *work.Job, dir string, files map[string]int64) (*entry, error) {
	repo, sent := x.engine.Repo, *job
	// These say where things are for this machine, and an address can hold a login.
	c := &sent.Config
	c.Home, c.Records.Remote, c.Publish, c.Executor = "", "", dag.Publish{}, dag.Executor{}
	text, err := json.Marshal(sent)
	if err != nil {
		return nil, err
	}
	if found := x.masker.Scan(string(text)); len(found) > 0 {
		return nil, fault.New(fault.Preflight, "nothing was pushed: its prompt, a command or the config holds a secret (%s), and jobs travel through the remote", found[0].Kind).
			Then("take the secret out, then %s", job.Command)
	}
	known, err := runner.Lookup(repo, job)
	if err != nil {
		return nil, err
	}
	e := &entry{Job: &sent}
	if latest := known.Latest; latest != nil && latest.Trusted {
		e.Record = latest.ID
	} else if latest != nil {
		e.Synced = latest.ID
	}
	var calls []string
	if work := known.Unfinished; work != nil {
		e.Checkpoint, calls = work.ID, work.Calls
	} else if err := x.setAsideSpent(job); err != nil {
		return nil, err
	}
	// Calls are numbered by the prompts before them, and the record takes in those of its own work.
	for _, name := range slices.Sorted(maps.Keys(files)) {
		call, _, _ := strings.Cut(name, ".")
		size, isPrompt := files[name], strings.HasSuffix(name, dialog.PromptSuffix)
		if wanted := slices.Contains(calls, call) && (isPrompt || job.Config.Records.Transcript); !wanted && !isPrompt {
			continue
		} else if !wanted {
			size = 0
		}
		pieces, err := cut(repo, filepath.Join(dir, name), 0, size)
		if err != nil {
			return nil, err
		}
		e.Pieces = append(e.Pieces, pieces...)
	}
	return e, e.write(repo)
}

// setAsideSpent frees the job's checkpoint ref of work that is not to be gone on from, and so stays here.
func (x *Executor) setAsideSpent(job *work.Job) error {
	repo := x.engine.Repo
	spent, err := resolve(repo, job.CheckpointRef())
	if spent == "" {
		return err
	}
	if _, err := record.SetAside(repo, job.Run, spent); err != nil {
		return err
	}
	return repo.Update(git.Update{Ref: job.CheckpointRef()})
}

func (x *Executor) send(ctx context.Context, parcels []parcel) error {
	var cargo []git.ID
	var updates []git.Update
	for _, p := range parcels {
		cargo, updates = append(cargo, p.entry.cargo()...), append(updates, git.Update{Ref: p.ref, To: p.entry.id})
	}
	// A remote that has never taken a push is more likely to be read-only than to be down for a moment.
	var patience time.Duration
	if x.writable.Load() {
		patience = x.patience()
	}
	err := persist(ctx, patience, func() error {
		if err := x.transport.clear(ctx, x.masker, cargo...); err != nil {
			return err
		}
		return x.transport.push(ctx, updates...)
	})
	if err == nil {
		x.writable.Store(true)
	}
	return err
}
