package remote

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"phax.dev/phax/eval/stored"
	"phax.dev/phax/exec/repo/git"
	"phax.dev/phax/exec/repo/record"
	"phax.dev/phax/exec/work"
)

// collect fetches the job's ref, and takes in the reports that are new.
func (f *follower) collect(ctx context.Context) error {
	repo := f.engine.Repo
	if f.last == nil {
		first, err := readEntry(repo, f.claim.Job)
		if err != nil {
			return err
		}
		f.job = first.Job
		// A value that has changed since is missing, and then the job's record is not accepted.
		if _, _, err := restore(f.job, work.Assignments(f.spec.Plan, f.spec.Config)); err != nil {
			return err
		}
		f.last = first
		f.checkpoints[first.Checkpoint] = true
	}
	if f.last.Ending != nil {
		return nil
	}
	if err := f.fetches.add(f.claim.Ref); err != nil {
		return err
	}
	tip, err := resolve(repo, f.claim.Ref)
	if err != nil || tip == "" || tip == f.last.id {
		return err
	}
	reports, err := readChain(repo, f.last.id, tip)
	if err != nil {
		return err
	}
	if err := f.transport.fetchLarge(ctx, f.last.id, tip); err != nil {
		return err
	}
	f.transport.remember(tip)
	for _, r := range reports {
		f.checkpoints[r.Checkpoint] = true
	}
	for _, r := range reports {
		if err := f.takeIn(r); err != nil {
			return err
		}
		f.last = r
	}
	return nil
}

func (f *follower) takeIn(r *entry) error {
	repo := f.engine.Repo
	dir := f.engine.Store.NodeDir(f.job.Run, f.job.Node.ID)
	if err := writePieces(repo, dir, f.soundPieces(r), f.claim.LogStart); err != nil {
		return err
	}
	for _, saved := range r.Saved {
		if !strings.HasPrefix(saved.Name, record.Saved) || strings.ContainsAny(saved.Name, " \n") {
			continue
		}
		if err := repo.Update(git.Update{Ref: saved.Name, To: saved.ID}); err != nil {
			return err
		}
	}
	if r.Checkpoint != "" {
		if err := f.keep(r.Checkpoint); err != nil {
			return err
		}
	}
	return f.deliver(r.Events)
}

// soundPieces returns a report's pieces, less a security report that breaks its schema.
// That file only informs, so it is not worth the job's work.
func (f *follower) soundPieces(r *entry) []piece {
	return slices.DeleteFunc(slices.Clone(r.Pieces), func(p piece) bool {
		if p.Name != work.SecurityName {
			return false
		}
		blob, err := f.engine.Repo.Read(string(p.Blob))
		if err != nil {
			return false // writePieces meets the error too, and returns it
		}
		err = stored.SecurityReport.Check(blob.Data)
		if err != nil {
			f.engine.Notify(fmt.Sprintf("warning: %s in commit %s is damaged, and was left out: %v",
				p.Name, r.id.Short(), err))
		}
		return err != nil
	})
}

// keep makes a worker's checkpoint the node's, unless other work has taken its place here.
func (f *follower) keep(checkpoint git.ID) error {
	repo, ref := f.engine.Repo, f.job.CheckpointRef()
	current, err := resolve(repo, ref)
	if err != nil {
		return err
	}
	if f.checkpoints[current] {
		return repo.Update(git.Update{Ref: ref, To: checkpoint})
	}
	_, err = record.SetAside(repo, f.job.Run, checkpoint)
	return err
}
