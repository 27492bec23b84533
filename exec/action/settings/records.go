package settings

import (
	"context"
	"errors"
	"os"
	"strconv"
	"strings"

	"phax.dev/phax/eval"
	"phax.dev/phax/eval/dag"
	"phax.dev/phax/eval/diag"
	"phax.dev/phax/exec/fault"
	"phax.dev/phax/exec/load"
	"phax.dev/phax/exec/repo/git"
	"phax.dev/phax/exec/repo/share"
)

// SetRecords makes want the project's settings for records, by changing the fields that differ in the file at path.
// It reports whether any did, and puts the file back unless they then hold.
func SetRecords(ctx context.Context, repo *git.Repo, p *eval.Project, path string, want dag.Records) (bool, error) {
	kind, err := destinationKind(repo, want.Remote)
	if err != nil || want == p.Config.Records {
		return false, err
	}
	before, existed, err := readIfAny(path)
	if err != nil {
		return false, err
	}
	content := before
	for _, f := range changedFields(p.Config.Records, want, kind) {
		content, err = eval.SetField(path, content, strings.Split(f.key, "."), f.literal)
		if err != nil {
			return false, cannotSetRecords(path)
		}
	}
	if err := replace(path, content); err != nil {
		return false, err
	}
	after, err := load.Project(ctx, p.Root, eval.Overrides{})
	holds := err == nil && after.Config.Records == want
	switch {
	case holds && existed:
		return true, nil
	case holds:
		// Unlike the files in the user's home, one of the project's is not private.
		return true, os.Chmod(path, 0o644)
	case existed:
		return false, errors.Join(cannotSetRecords(path), replace(path, before))
	}
	return false, errors.Join(cannotSetRecords(path), os.Remove(path))
}

type field struct{ key, literal string }

func changedFields(have, want dag.Records, kind string) []field {
	var fields []field
	if want.Remote != have.Remote {
		fields = append(fields,
			field{"records.destination.kind", strconv.Quote(kind)},
			field{"records.destination.remote", strconv.Quote(want.Remote)})
	}
	if want.AutoPush != have.AutoPush {
		fields = append(fields, field{"records.autoPush", strconv.FormatBool(want.AutoPush)})
	}
	if want.Transcript != have.Transcript {
		fields = append(fields, field{"records.transcript", strconv.FormatBool(want.Transcript)})
	}
	return fields
}

// destinationKind tells one of the repository's remotes from the address of another repository.
func destinationKind(repo *git.Repo, remote string) (string, error) {
	gitConfig, err := repo.Config()
	switch {
	case err != nil:
		return "", err
	case gitConfig.Get("remote."+remote+".url") != "":
		return "in-repo", nil
	case share.WithoutLogin(remote) != remote:
		return "", fault.New(fault.Invalid, "the address holds a login, which does not belong in the configuration").
			Then("phax records init --remote %s", dag.Quote(share.WithoutLogin(remote)))
	case strings.HasPrefix(remote, "-") || !strings.ContainsAny(remote, "/:"):
		return "", fault.New(fault.Invalid, "this repository has no remote %q", remote).
			Then("phax records init --remote NAME|URL")
	}
	return "repo", nil
}

func cannotSetRecords(path string) error {
	const why = "phax cannot set records in %s: the file computes it, is not UTF-8, or a later layer overrides it"
	return fault.New(fault.Invalid, why, diag.Short(path)).Then("phax config, which says where each value is from")
}
