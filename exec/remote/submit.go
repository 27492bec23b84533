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
	"phax.dev/phax/exec/check"
	"phax.dev/phax/exec/dialog"
	"phax.dev/phax/exec/fault"
	"phax.dev/phax/exec/repo/git"
	"phax.dev/phax/exec/repo/record"
	"phax.dev/phax/exec/repo/share"
	"phax.dev/phax/exec/run/store"
	"phax.dev/phax/exec/runner"
	"phax.dev/phax/exec/work"
)

// outgoingJob is a job on its way to the remote.
type outgoingJob struct {
	ref   string
	entry *entry
}

// workDigest digests what a job's result depends on.
func workDigest(job *work.Job) string {
	return record.Digest(job.Definition().Sum(), job.Input(), check.Key(job).Sum(), job.Node.Force)
}

// submit claims a job and puts it on the remote.
func (x *Executor) submit(ctx context.Context, job *work.Job) (*claim, error) {
	dir := x.engine.Store.NodeDir(job.Run, job.Node.ID)
	files, err := sentSizes(dir)
	if err != nil {
		return nil, err
	}
	e, err := x.pack(job, dir, files)
	if err != nil {
		return nil, err
	}
	// Two people can run one plan at once, and neither's ticket may replace the other's.
	host, _ := os.Hostname()
	digest := workDigest(job)
	id := "phax/" + job.Run + "/" + job.Node.ID + "/" + record.Digest(digest, host, x.engine.Store.Dir)
	c := &claim{
		Ticket: Ticket{
			Format:           Format,
			ID:               id,
			Ref:              jobRefs + job.Run + "/" + rand.Text(),
			Job:              e.id,
			Rank:             job.Node.Rank,
			HeartbeatTimeout: time.Duration(job.Config.Executor.HeartbeatTimeout),
		},
		Node:     job.Node.ID,
		Work:     digest,
		LogStart: files[store.LogName],
		Counted:  map[string]int{},
	}
	if err := x.claims.save(c); err != nil {
		return nil, err
	}
	err = x.engine.Repo.Update(git.Update{Ref: c.Ref, To: e.id})
	if err == nil {
		err = x.pushes.add(outgoingJob{c.Ref, e})
	}
	if isRefusal(err) {
		// The secret may be in another job of the same push.
		err = x.send(ctx, []outgoingJob{{c.Ref, e}})
	}
	if err != nil {
		return nil, errors.Join(err, x.release(ctx, c))
	}
	return c, nil
}

// pack stores a job with the earlier work that it may go on from.
func (x *Executor) pack(job *work.Job, dir string, files map[string]int64) (*entry, error) {
	repo := x.engine.Repo
	sent, err := withhold(*job, x.private)
	if err != nil {
		return nil, err
	}
	// These say where things are for this machine, and an address can hold a login.
	sent.Config.Home = ""
	sent.Config.Records.Remote = ""
	sent.Config.Publish = dag.Publish{}
	sent.Config.Executor = dag.Executor{}
	if err := x.refuseSecrets(&sent); err != nil {
		return nil, err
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
	if unfinished := known.Unfinished; unfinished != nil {
		e.Checkpoint = unfinished.ID
		calls = unfinished.Calls
	} else if err := x.setAsideSpent(job); err != nil {
		return nil, err
	}
	e.Pieces, err = x.earlierCalls(job, dir, files, calls)
	if err != nil {
		return nil, err
	}
	return e, e.write(repo)
}

func (x *Executor) refuseSecrets(job *work.Job) error {
	text, err := json.Marshal(job)
	if err != nil {
		return err
	}
	for _, found := range x.masker.Scan(string(text)) {
		value := string(text[found.Start:found.End])
		if share.Allowed(x.engine.Repo, value) {
			continue
		}
		stop := fault.New(fault.Preflight, "nothing was pushed: "+
			"its prompt, a command or the config holds a secret (%s), "+
			"and jobs travel through the remote", found.Kind)
		stop.Detail = share.HowToAllow(x.engine.Repo, value)
		return stop.Then("take the secret out, then %s", job.Command)
	}
	return nil
}

// earlierCalls stores the files of the calls that the checkpoint names, which its record will take in.
// Any other prompt is sent empty, since a call's number comes from the count of prompts before it.
func (x *Executor) earlierCalls(job *work.Job, dir string, files map[string]int64, calls []string) ([]piece, error) {
	var all []piece
	for _, name := range slices.Sorted(maps.Keys(files)) {
		call, _, _ := strings.Cut(name, ".")
		isPrompt := strings.HasSuffix(name, dialog.PromptSuffix)
		var size int64
		switch {
		case slices.Contains(calls, call) && (isPrompt || job.Config.Records.Transcript):
			size = files[name]
		case !isPrompt:
			continue
		}
		pieces, err := storePieces(x.engine.Repo, filepath.Join(dir, name), 0, size)
		if err != nil {
			return nil, err
		}
		all = append(all, pieces...)
	}
	return all, nil
}

// setAsideSpent moves a checkpoint that the job will not go on from to a saved ref, on this machine only.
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

func (x *Executor) send(ctx context.Context, jobs []outgoingJob) error {
	var commits []git.ID
	var updates []git.Update
	for _, job := range jobs {
		commits = append(commits, job.entry.commits()...)
		updates = append(updates, git.Update{Ref: job.ref, To: job.entry.id})
	}
	// A remote that has never taken a push is more likely to be read-only than to be down for a moment.
	var patience time.Duration
	if x.writable.Load() {
		patience = x.patience()
	}
	err := retry(ctx, patience, func() error {
		if err := x.transport.prepare(ctx, x.masker, commits...); err != nil {
			return err
		}
		return x.transport.push(ctx, updates...)
	})
	if err == nil {
		x.writable.Store(true)
	}
	return err
}
