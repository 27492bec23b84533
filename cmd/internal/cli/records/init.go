package records

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"strconv"
	"strings"

	"phax.dev/phax/cmd/internal/cli"
	"phax.dev/phax/eval"
	"phax.dev/phax/eval/dag"
	"phax.dev/phax/eval/diag"
	"phax.dev/phax/exec/engine"
	"phax.dev/phax/exec/fault"
	"phax.dev/phax/exec/load"
	"phax.dev/phax/exec/repo/share"
)

type InitCmd struct {
	Remote     string `placeholder:"NAME|URL" help:"One of this repository's remotes, or the address of another repository. Default: as configured, else origin."`
	AutoPush   *bool  `negatable:"" help:"Sync after every run."`
	Transcript *bool  `negatable:"" help:"Keep agents' transcripts in new records."`
	Local      bool   `help:"Write to phax.local.cue, for this checkout only."`
}

func (c *InitCmd) Run(env *cli.Env) error {
	return env.WithProject(func(e *engine.Engine, p *eval.Project) error {
		want := p.Config.Records
		want.Remote = cmp.Or(c.Remote, want.Remote, p.Config.Publish.Remote)
		want.AutoPush, want.Transcript = *cmp.Or(c.AutoPush, &want.AutoPush), *cmp.Or(c.Transcript, &want.Transcript)
		kind, err := destinationKind(e, want.Remote)
		if err != nil {
			return err
		}
		if path := p.ConfigFile(c.Local); want != p.Config.Records {
			if err := writeRecordSettings(env, p, path, kind, want); err != nil {
				return err
			}
			env.Printf("Wrote %s\n", diag.Short(path))
		}
		env.Printf("Records go to %s, with their prompts, handoffs and gate output.\nNext: phax records sync\n", want.Remote)
		return nil
	})
}

func destinationKind(e *engine.Engine, remote string) (string, error) {
	settings, err := e.Repo.Config()
	switch {
	case err != nil:
		return "", err
	case settings.Get("remote."+remote+".url") != "":
		return "in-repo", nil
	case share.WithoutLogin(remote) != remote:
		return "", fault.New(fault.Invalid, "the address holds a login, which does not belong in the configuration").
			Then("phax records init --remote %s", dag.Quote(share.WithoutLogin(remote)))
	case strings.HasPrefix(remote, "-") || !strings.ContainsAny(remote, "/:"):
		return "", fault.New(fault.Invalid, "this repository has no remote %q", remote).Then("phax records init --remote NAME|URL")
	}
	return "repo", nil
}

// writeRecordSettings changes the fields that differ, and puts the file back unless they then hold.
func writeRecordSettings(env *cli.Env, p *eval.Project, path, kind string, want dag.Records) error {
	before, err := os.ReadFile(path)
	existed := !errors.Is(err, fs.ErrNotExist)
	if err != nil && existed {
		return err
	}
	refusal := fault.New(fault.Invalid, "phax cannot set records in %s: the file computes it, is not UTF-8, or a later layer overrides it", diag.Short(path)).
		Then("phax config, which says where each value is from")
	content, have := before, p.Config.Records
	for _, field := range []struct {
		differs         bool
		labels, literal string
	}{
		{want.Remote != have.Remote, "destination.kind", strconv.Quote(kind)},
		{want.Remote != have.Remote, "destination.remote", strconv.Quote(want.Remote)},
		{want.AutoPush != have.AutoPush, "autoPush", strconv.FormatBool(want.AutoPush)},
		{want.Transcript != have.Transcript, "transcript", strconv.FormatBool(want.Transcript)},
	} {
		if !field.differs {
			continue
		}
		if content, err = eval.SetField(path, content, strings.Split("records."+field.labels, "."), field.literal); err != nil {
			return refusal
		}
	}
	if err := cli.ReplaceSettings(path, content); err != nil {
		return err
	}
	switch after, err := load.Project(env.Ctx, p.Root, eval.Overrides{}); {
	case err == nil && after.Config.Records == want && existed:
		return nil
	case err == nil && after.Config.Records == want:
		return os.Chmod(path, 0o644)
	case existed:
		return errors.Join(refusal, cli.ReplaceSettings(path, before))
	}
	return errors.Join(refusal, os.Remove(path))
}
