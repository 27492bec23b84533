package sandbox

import (
	"errors"
	"fmt"
	"net"
	"os"
	"strings"
	"testing"

	"phax.dev/phax/eval/dag"
	"phax.dev/phax/exec/proc"
)

func TestCommandsCannotSignalPhax(t *testing.T) {
	f := newFixture(t, dag.Secure)
	if abi, _ := landlockABI(); abi < abiScopes {
		t.Skip("this Landlock has no scopes")
	}
	f.allows("sleep 10 & kill $!")
	f.denies(fmt.Sprint("kill -0 ", os.Getpid()))
}

func TestSocketsNeedAllowWrite(t *testing.T) {
	f := newFixture(t, dag.Secure)
	if abi, _ := landlockABI(); abi < abiSockets {
		t.Skip("this Landlock does not cover sockets")
	}
	path := t.TempDir() + "/s"
	listener, err := net.Listen("unix", path)
	f.must(err)
	defer func() { _ = listener.Close() }()
	dial := func() error {
		return proc.OnSpareThread(func() error {
			if err := f.restrictThread(); err != nil {
				return err
			}
			conn, err := net.Dial("unix", path)
			if err != nil {
				return err
			}
			return conn.Close()
		})
	}
	if err := dial(); !errors.Is(err, os.ErrPermission) || !strings.Contains(f.Explain(err.Error()), path+`" to security.filesystem.allowWrite`) {
		t.Errorf("got %v", err)
	}
	f.Security.AllowWrite = []string{path}
	f.must(dial())
}

func TestConfinedCommandsCarryTheirStamp(t *testing.T) {
	// The pause is for machines where the stamp can only follow the start.
	newFixture(t, dag.Secure).denies("sleep 0.2; grep -q 'locks *unlimited' /proc/$$/limits")
}
