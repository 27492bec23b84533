package live

import (
	"fmt"
	"os"
	"os/signal"
	"strings"
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"phax.dev/phax/eval/dag"
	"phax.dev/phax/exec/fault"
	"phax.dev/phax/exec/run/state"
	"phax.dev/phax/exec/run/store"
	"phax.dev/phax/exec/run/view"
)

// rig is a view of one run, whose phases are written as "id need need".
type rig struct {
	*model
	run     *state.Run
	observe func(*state.Run, state.Signal, state.Transition)
}

func newRig(t *testing.T, phases ...string) rig {
	spec := &state.Spec{Name: "demo", BudgetUSD: 5}
	for _, phase := range phases {
		words := strings.Fields(phase)
		spec.Plan.Phases = append(spec.Plan.Phases, dag.Phase{ID: words[0], Needs: words[1:]})
	}
	board := NewBoard(store.Store{Dir: t.TempDir()})
	r := rig{&model{board: board, keyboard: true, width: 80, height: 24}, state.New(), board.Add()}
	r.send("", state.RunStarted{Spec: spec, Graph: state.Graph(&spec.Plan, "")})
	return r
}

func (r rig) send(node string, events ...state.Event) {
	for _, event := range events {
		r.dispatch(state.Signal{Time: time.Now(), Node: node, Try: 1, Event: event})
	}
}

func (r rig) dispatch(sig state.Signal) {
	t := state.Reduce(r.run, sig)
	r.run.Apply(t)
	r.observe(r.run, sig, t)
}

// screen returns the picture less its colours, having checked that it fits.
func (r rig) screen(t *testing.T) string {
	t.Helper()
	text := ansi.Strip(r.View().Content)
	lines := strings.Split(text, "\n")
	for _, line := range lines {
		if ansi.StringWidth(line) > r.width || len(lines) > r.height {
			t.Fatalf("the picture is larger than %dx%d:\n%s", r.width, r.height, text)
		}
	}
	return text
}

func (r rig) expect(t *testing.T, wants ...string) {
	t.Helper()
	screen := r.screen(t)
	for _, want := range wants {
		if !strings.Contains(screen, want) {
			t.Errorf("%q is not in:\n%s", want, screen)
		}
	}
}

func TestGraph(t *testing.T) {
	r := newRig(t, "top", "a top", "a2 a", "b top", "c top", "end a2 b c", "docs")
	var got strings.Builder
	for _, row := range layOut(view.Of(r.run)) {
		fmt.Fprintf(&got, "\n%so%s %s", row.before, row.after, row.node.ID)
	}
	const want = `
o top
├─o a
│ o─╮ a2
├─o─┤ b
╰─o─┤ c
    o a2+b+c
    o─╮ end
o─────┤ docs
      o @result`
	if got.String() != want {
		t.Errorf("got:%s\nwant:%s", &got, want)
	}
}

func TestTangledGraphNamesNeeds(t *testing.T) {
	var phases []string
	for i := range 9 {
		phases = append(phases,
			fmt.Sprintf("a%d", i),
			fmt.Sprintf("b%d a%[1]d", i),
			fmt.Sprintf("c%d a%[1]d a%d", i, 8-i))
	}
	newRig(t, phases...).expect(t, "after a0")
}

func TestAgentTextStaysText(t *testing.T) {
	r := newRig(t, "a", "b")
	r.send("a", state.NodeStarted{}, state.CallStarted{Step: state.Work},
		state.CallProgressed{Activity: "x\x1b[2J\ny 日本語 " + strings.Repeat("z", 1<<20)},
		state.CallProgressed{CostUSD: 0.5})
	r.send("b", state.NodeStarted{}, state.QuestionAsked{Text: "Which\x1b]0;t\a?"})
	r.expect(t, "x␛[2J y 日本語", "$0.50 of $5.00", "Which␛]0;t␇?", "phax answer demo b")

	// The estimate gives way to the real cost.
	r.send("a", state.CallFinished{})
	r.expect(t, "$0.00 of $5.00")
}

func TestWhatMattersStaysVisible(t *testing.T) {
	var phases []string
	for i := range 200 {
		phases = append(phases, fmt.Sprintf("p%03d", i))
	}
	r := newRig(t, phases...)
	fail := func(i int) {
		r.send(phases[i], state.NodeStarted{}, state.NodeFailed{Error: fault.New(fault.Gates, "red")})
	}
	fail(7)
	r.send("p090", state.NodeStarted{}, state.QuestionAsked{Text: "Which?"})
	r.send("p150", state.NodeStarted{})
	r.send("p199", state.NodeStarted{})
	r.expect(t, "p007", "p090", "p150", "p199", "82 queued", "1 failed, 1 waiting, 2 running")

	for i := 10; i < 60; i++ {
		fail(i)
	}
	r.expect(t, "p007", "p090", "p150", "p199", "51 failed")
	for r.width = 1; r.width < 120; r.width += 13 {
		for r.height = 3; r.height < 70; r.height += 3 {
			r.screen(t)
		}
	}
}

func TestKeys(t *testing.T) {
	r := newRig(t, "a", "b", "c")
	r.send("c", state.NodeStarted{})
	r.Update(tea.KeyPressMsg{Code: tea.KeyUp})
	r.Update(tea.KeyPressMsg{Code: tea.KeyEnter})
	if r.exit != toTrace || r.chosen != (target{"demo", "b"}) {
		t.Errorf("up and enter gave exit %d for %v", r.exit, r.chosen)
	}

	interrupts := make(chan os.Signal, 1)
	signal.Notify(interrupts, os.Interrupt)
	defer signal.Stop(interrupts)
	r.Update(tea.KeyPressMsg{Code: 'c', Mod: tea.ModCtrl})
	select {
	case <-interrupts:
	case <-time.After(10 * time.Second):
		t.Error("Ctrl-C raised no interrupt")
	}
}

func TestHoldsStillForAPassphrase(t *testing.T) {
	r := newRig(t, "a")
	r.options.Passphrase = true
	before := r.screen(t)
	r.send("a", state.NodeStarted{}, state.StepStarted{Step: state.Commit})
	if after := r.screen(t); after != before {
		t.Errorf("the view was redrawn during a commit:\n%s", after)
	}
}
