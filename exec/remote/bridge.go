package remote

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"time"

	"phax.dev/phax/eval/dag"
	"phax.dev/phax/exec/fault"
	"phax.dev/phax/exec/host/proc"
	"phax.dev/phax/exec/host/secret"
)

// Program is the one that talks to Temporal.
const Program = "phax-temporal"

// Bridge starts Program, and returns the queue that it serves until stop is called or phax dies.
func Bridge(config dag.Executor) (q Queue, stop func(), err error) {
	path, err := findProgram()
	if err != nil {
		return nil, nil, err
	}
	cmd := exec.Command(path, "bridge", "--address="+config.Address, "--namespace="+config.Namespace,
		"--task-queue="+config.TaskQueue, "--heartbeat-timeout="+time.Duration(config.HeartbeatTimeout).String())
	var stderr proc.Excerpt
	cmd.Stderr = &stderr
	cmd.WaitDelay = time.Second
	// In its own process group it survives a Ctrl-C, and can pass the cancellation on to the workers.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	in, inErr := cmd.StdinPipe()
	out, outErr := cmd.StdoutPipe()
	if err := errors.Join(inErr, outErr); err != nil {
		return nil, nil, err
	}
	if err := cmd.Start(); err != nil {
		return nil, nil, fault.New(fault.Preflight, "cannot start %s: %v", path, err)
	}
	p := newPipe(out, in, func() error {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
		return fault.New(fault.Preflight, "%s has stopped (%s)", path, cmd.ProcessState).
			Showing(secret.Default().String(stderr.String()))
	})
	return p, func() {
		// It holds no state: what is on the queue stays there.
		_ = cmd.Process.Kill()
		<-p.closed.Done()
	}, nil
}

func findProgram() (string, error) {
	if path, err := programBesidePhax(); err == nil {
		return path, nil
	}
	path, err := exec.LookPath(Program)
	if err != nil {
		return "", fault.New(fault.Preflight, "the temporal executor needs %s, "+
			"which is neither beside phax nor on PATH: install it from the same release", Program)
	}
	return path, nil
}

func programBesidePhax() (string, error) {
	self, err := os.Executable()
	if err != nil {
		return "", err
	}
	self, err = filepath.EvalSymlinks(self)
	if err != nil {
		return "", err
	}
	return exec.LookPath(filepath.Join(filepath.Dir(self), Program))
}
