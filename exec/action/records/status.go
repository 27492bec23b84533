package records

import (
	"context"

	"phax.dev/phax/eval/dag"
	"phax.dev/phax/exec/repo/git"
	"phax.dev/phax/exec/repo/record"
	"phax.dev/phax/exec/repo/share"
	"phax.dev/phax/exec/run/status"
)

// Status says where records go, and counts them.
type Status struct {
	Remote      status.Text `json:"remote"`
	AutoPush    bool        `json:"autoPush"`
	Transcript  bool        `json:"transcript"`
	Records     int         `json:"records"`
	Unpushed    int         `json:"unpushed"`
	Shared      int         `json:"shared"`
	Fetched     int         `json:"fetched"`
	Diverged    int         `json:"diverged"`
	Damaged     int         `json:"damaged"`
	Checkpoints int         `json:"checkpoints"`
	Saved       int         `json:"saved"`
}

// StatusOf asks no remote, so it is as of the last sync.
func StatusOf(ctx context.Context, repo *git.Repo, shelf *record.Shelf, config dag.Records) (Status, error) {
	checkpoints, err := record.Refs(ctx, repo, record.Unfinished)
	if err != nil {
		return Status{}, err
	}
	saved, err := record.Refs(ctx, repo, record.Saved)
	if err != nil {
		return Status{}, err
	}
	listed := List(repo, shelf, "")
	count := map[share.Standing]int{}
	for _, r := range listed {
		count[r.Standing]++
	}
	return Status{
		Remote:      status.Text(share.WithoutLogin(config.Remote)),
		AutoPush:    config.AutoPush,
		Transcript:  config.Transcript,
		Records:     len(listed),
		Unpushed:    count[share.Unpushed],
		Shared:      count[share.Shared],
		Fetched:     count[share.Fetched],
		Diverged:    count[share.Diverged],
		Damaged:     len(shelf.Damaged),
		Checkpoints: len(checkpoints),
		Saved:       len(saved),
	}, nil
}
