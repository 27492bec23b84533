package run

import (
	"syscall"
	"time"

	"phax.dev/phax/cmd/internal/cli"
	"phax.dev/phax/exec/fault"
)

type UnlockCmd struct {
	Name  string `arg:"" name:"run" help:"The run."`
	Force bool   `help:"Stop the process that holds the run. The run can be resumed."`
}

func (c *UnlockCmd) Run(env *cli.Env) error {
	e, err := env.Engine()
	if err != nil {
		return err
	}
	defer e.Close()
	if err := e.Store.Check(c.Name); err != nil {
		return err
	}
	pid, held := e.Store.Holder(c.Name)
	if !held {
		env.Printf("%s is not locked. A lock ends with its process, so none goes stale.\n", c.Name)
		return nil
	}
	if !c.Force || pid <= 0 {
		return fault.New(fault.Locked, "run %s is in use by process %d, which is still running", c.Name, pid).Then("phax unlock %s --force", c.Name)
	}
	for _, signal := range []syscall.Signal{syscall.SIGTERM, syscall.SIGKILL} {
		if err := syscall.Kill(pid, signal); err != nil {
			return fault.New(fault.Locked, "cannot stop process %d: %v", pid, err)
		}
		for deadline := time.Now().Add(10 * time.Second); time.Now().Before(deadline); time.Sleep(20 * time.Millisecond) {
			if holder, held := e.Store.Holder(c.Name); !held || holder != pid {
				env.Printf("Stopped process %d.\nNext: phax resume %s\n", pid, c.Name)
				return nil
			}
		}
	}
	return fault.New(fault.Locked, "process %d does not stop", pid)
}
