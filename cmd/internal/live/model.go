package live

import (
	"os"
	"slices"
	"syscall"
	"time"

	tea "charm.land/bubbletea/v2"

	"phax.dev/phax/exec/run/state"
)

const frameInterval = 200 * time.Millisecond

// An exit is why the view has left the screen.
type exit int

const (
	showing exit = iota
	stopped
	toTrace
	suspended
)

type tick struct{}

// model is the view's own state, which lasts while it steps aside for a trace or Ctrl-Z.
type model struct {
	board         *Board
	options       Options
	keyboard      bool
	width, height int
	exit          exit
	// chosen is the node that a person has selected. Until then the cursor follows the work.
	chosen target
	// complaint takes the place of the keys until one is pressed.
	complaint string
	picture   string
}

type target struct{ run, node string }

func (it item) target() target { return target{it.run.Spec.Name, it.node.ID} }

func nextTick() tea.Cmd { return tea.Tick(frameInterval, func(time.Time) tea.Msg { return tick{} }) }

func (m *model) Init() tea.Cmd { return nextTick() }

func (m *model) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	switch msg := msg.(type) {
	case tick:
		return m, nextTick()
	case tea.WindowSizeMsg:
		m.width, m.height = msg.Width, msg.Height
	case exit:
		m.exit = msg
	case tea.KeyPressMsg:
		m.press(msg.String())
	}
	if m.exit != showing {
		return m, tea.Quit
	}
	return m, nil
}

func (m *model) press(key string) {
	m.complaint = ""
	switch {
	case key == "ctrl+c" || key == "q" && m.options.Watching:
		// The terminal is raw, so it sends no signal itself.
		_ = syscall.Kill(os.Getpid(), syscall.SIGINT)
	case key == "ctrl+z":
		m.exit = suspended
	case key == "esc":
		m.chosen = target{}
	default:
		m.steer(key)
	}
}

func (m *model) steer(key string) {
	m.board.mu.Lock()
	defer m.board.mu.Unlock()
	items := slices.DeleteFunc(m.board.items(), func(it item) bool { return it.node == nil })
	at := m.cursor(items)
	if at < 0 {
		return
	}
	switch key {
	case "up", "k":
		at--
	case "down", "j":
		at++
	case "pgup":
		at -= m.height / 2
	case "pgdown":
		at += m.height / 2
	case "home", "g":
		at = 0
	case "end", "G":
		at = len(items)
	case "tab":
		others := slices.Concat(items[at+1:], items[:at])
		if next := slices.IndexFunc(others, func(it item) bool { return staysVisible(it.node) }); next >= 0 {
			at = (at + 1 + next) % len(items)
		}
	case "enter", "t":
		if n := items[at].node; n.Kind != state.AgentPhase && n.Provider == "" {
			m.complaint = "No agent has worked here. Its output: phax logs " + items[at].run.Spec.Name + " " + n.ID
		} else {
			m.exit = toTrace
		}
	default:
		return
	}
	m.chosen = items[max(0, min(at, len(items)-1))].target()
}

// cursor returns the chosen item; else the first at work, or the first that is not done.
func (m *model) cursor(items []item) int {
	for _, wanted := range []func(item) bool{
		func(it item) bool { return it.target() == m.chosen },
		func(it item) bool { return it.node.State == state.RunningNode },
		func(it item) bool { return it.node.State != state.Done },
		func(item) bool { return true },
	} {
		if at := slices.IndexFunc(items, func(it item) bool { return it.node != nil && wanted(it) }); at >= 0 {
			return at
		}
	}
	return -1
}

func (m *model) keys() string {
	end := "ctrl+c stop the run"
	if m.options.Watching {
		end = "ctrl+c stop watching"
	}
	switch {
	case m.complaint != "":
		return m.complaint
	case !m.keyboard:
		return end
	}
	return "↑↓ select · tab next active · enter trace · " + end
}

func (m *model) View() tea.View {
	if m.exit != showing || m.width == 0 {
		return tea.NewView("")
	}
	m.board.mu.Lock()
	defer m.board.mu.Unlock()
	items := m.board.items()
	committing := func(it item) bool { return it.node != nil && it.node.Step == state.Commit }
	if m.options.Passphrase && slices.ContainsFunc(items, committing) {
		return tea.NewView(m.picture)
	}
	f := frame{
		Board: m.board,
		width: m.width,
		// One line is left for the command that began the run.
		height: m.height - 1,
		now:    time.Now(),
		items:  items,
		cursor: m.cursor(items),
		keys:   m.keys(),
	}
	m.picture = f.String()
	return tea.NewView(m.picture)
}
