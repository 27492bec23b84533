package work

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"phax.dev/phax/exec/repo/git"
	"phax.dev/phax/exec/repo/record"
)

// mostNamedInSubject bounds the phases that the subject of a merge commit lists.
const mostNamedInSubject = 4

// commitOn returns the node's commit of tree on the given parents.
func (j *Job) commitOn(parents []Parent, tree git.ID) git.Commit {
	paragraphs := []string{strings.TrimSpace(j.subject(len(parents) > 1))}
	body, trailers := splitTrailers(j.Phase.Commit.Body)
	if body != "" {
		paragraphs = append(paragraphs, body)
	}
	signoff := "Signed-off-by: " + j.Config.Commit.Signer
	if j.Config.Commit.Signer != "" && !slices.Contains(trailers, signoff) {
		trailers = append(trailers, signoff)
	}
	// git reads trailers only from the last paragraph, so the body's must share it with phax's.
	trailers = append(trailers, record.PlanTrailer+": "+j.Plan.Name, record.PhaseTrailer+": "+j.Node.ID)
	paragraphs = append(paragraphs, strings.Join(trailers, "\n")+"\n")
	return git.Commit{Tree: tree, Parents: commitsOf(parents), Message: strings.Join(paragraphs, "\n\n")}
}

func (j *Job) subject(merges bool) string {
	switch {
	case merges && len(j.Needs) > mostNamedInSubject:
		return fmt.Sprintf("Merge %d phases of %s", len(j.Needs), j.Plan.Name)
	case merges:
		var ids []string
		for _, need := range j.Needs {
			ids = append(ids, need.ID)
		}
		return "Merge " + strings.Join(ids, ", ")
	case j.Node.Kind.IsPhase():
		return cmp.Or(j.Phase.Commit.Subject, j.Phase.Title, j.Plan.Name+": "+j.Node.ID)
	}
	return "Make the gates pass"
}
