package proc

import (
	"os/exec"
	"strings"
	"syscall"
	"testing"
)

func TestTheFirstChildIsStampedAndNotTraced(t *testing.T) {
	held := false
	_ = OnSpareThread(func() error {
		cmd := exec.Command("true")
		cmd.SysProcAttr = &syscall.SysProcAttr{}
		held = startHeld(cmd)
		if held {
			_ = cmd.Process.Kill()
			_ = cmd.Wait()
		}
		return nil
	})
	if !held {
		t.Skip("processes cannot be traced here")
	}
	for range 100 {
		var out strings.Builder
		spec := shell(t, "grep -h -e locks -e TracerPid /proc/self/limits /proc/$$/status; true")
		spec.Stdout = &out
		mustRun(t, spec)
		if words := strings.Fields(out.String()); words[3] == "unlimited" || words[len(words)-1] != "0" {
			t.Fatalf("got %s", &out)
		}
	}
}
