package histories

import (
	"fmt"
	"os"
	"path/filepath"
)

// tickingFolder has a git that ticks before it starts.
const tickingFolder = "ticking"

// tickScript marks a moment at which phax can be killed: each start of git or the gate, the end of a command
// phase, and both sides of an agent's edit. The fuse holds phax's process id and the tick that kills it.
// That tick and all later ones fail, but only once phax is dead and cannot act on their failure.
const tickScript = `[ -e "$HOME/fuse" ] || exit 0
read -r phax last <"$HOME/fuse"
echo >>"$HOME/ticks"
count=0
while read -r _; do count=$((count + 1)); done <"$HOME/ticks"
[ $count -lt "$last" ] && exit 0
if mkdir "$HOME/killing" 2>/dev/null; then
	kill -9 "$phax"
else
	while [ -e "$HOME/fuse" ] && kill -0 "$phax" 2>/dev/null; do sleep 0.01; done
fi
exit 1`

func (h *history) kill() bool {
	if len(h.plan.phases) == 0 {
		return false
	}
	tick := 1 + h.random.IntN(20*len(h.plan.phases))
	h.tell("kill the next run at tick %d", tick)
	wasUnfinished := h.unfinished
	const lightFuse = `rm -rf "$HOME/ticks" "$HOME/killing"; echo $$ %d >"$HOME/fuse"; PATH='%s':$PATH; `
	ended := h.start(runCommand, fmt.Sprintf(lightFuse, tick, filepath.Join(h.programs, tickingFolder)))
	must(os.RemoveAll(filepath.Join(h.home(), "fuse")))
	if ended.exit != exitKilled {
		h.finish(ended)
		return true
	}
	h.unfinished = true
	for _, p := range h.plan.phases {
		h.maybePassed[h.workID(p.id)] = true
	}
	// After an early kill the run is still the one before, which has another plan or base.
	if s, _ := h.status(); s.State == "interrupted" && !wasUnfinished && h.random.IntN(2) == 0 {
		h.finish(h.start(s.Stop.Next, ""))
	}
	return true
}
