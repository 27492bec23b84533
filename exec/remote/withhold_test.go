package remote

import (
	"testing"

	"phax.dev/phax/eval/dag"
	"phax.dev/phax/exec/fault"
	"phax.dev/phax/exec/run/state"
)

func TestAPersonsOwnSecretDoesNotTravel(t *testing.T) {
	const word = "NPM_TOKEN=Qz1made2up34567"
	w := newWorld(t, `commands: cleanup: ["DB_PASSWORD=shared-by-all true"]`, onePhase)
	w.write("repo/phax.local.cue", `commands: setup: ["`+word+` sh -c 'echo $NPM_TOKEN | tee `+w.path("seen")+`'"]`)
	w.sh("echo phax.local.cue >>.git/info/exclude")

	w.worker.Config.Commands.Setup = []dag.Command{{Env: []string{"NPM_TOKEN=another"}}}
	w.failed(w.run(), fault.Preflight, "start the workers with the same NPM_TOKEN")

	w.worker.Config.Commands.Setup = []dag.Command{{Env: []string{word}}}
	w.finished(w.resume(state.RunResumed{}), 0.25)
	w.expect("cat ../seen", "Qz1made2up34567")
	w.expect("git -C ../origin.git cat-file --batch-all-objects --batch | grep -ac Qz1made2up || true", "0")
	w.finished(w.run(), 0)
}
