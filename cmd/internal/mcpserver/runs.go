package mcpserver

import (
	"context"

	"phax.dev/phax/exec/run/status"
	"phax.dev/phax/exec/run/store"
	"phax.dev/phax/exec/run/view"
)

type runList struct {
	Runs []store.Summary `json:"runs"`
}

func (s *server) listRuns(context.Context, struct{}) (runList, error) {
	repo, err := s.Repo()
	if err != nil {
		return runList{}, err
	}
	return runList{append([]store.Summary{}, repo.Store.List(false)...)}, nil
}

type runInput struct {
	Run string `json:"run" jsonschema:"the name of the run"`
}

func (s *server) runStatus(_ context.Context, in runInput) (status.Run, error) {
	repo, err := s.Repo()
	if err != nil {
		return status.Run{}, err
	}
	run, err := repo.Store.Read(in.Run)
	if err != nil {
		return status.Run{}, err
	}
	v, err := view.Read(repo.Git, run)
	if err != nil {
		return status.Run{}, err
	}
	return status.Of(v), nil
}
