package door

import (
	"fmt"
	"net"
	"os"

	"phax.dev/phax/exec/host/sandbox/wire"
)

// dirVariable makes phax's program a script's way through the door in that folder.
const dirVariable = "PHAX_DOOR"

// This is in init so that it works in every program that can open a door.
func init() {
	dir := os.Getenv(dirVariable)
	if dir == "" || len(os.Args) < 2 {
		return
	}
	code, err := pass(dir, Request{Script: os.Args[1], Args: os.Args[2:]})
	if err != nil {
		fmt.Fprintln(os.Stderr, "phax: the command did not reach the sandbox:", err)
		os.Exit(cannotRun)
	}
	os.Exit(code)
}

// pass has the request carried out on this process's streams, and returns its exit status.
// None of this process's variables go along.
func pass(dir string, request Request) (code int, err error) {
	request.Dir, err = os.Getwd()
	if err != nil {
		return 0, err
	}
	// A socket's path may have only about a hundred bytes, so it is reached from inside its folder.
	if err := os.Chdir(dir); err != nil {
		return 0, err
	}
	key, err := os.ReadFile(keyName)
	if err != nil {
		return 0, err
	}
	conn, err := net.DialUnix("unix", nil, &net.UnixAddr{Net: "unix", Name: socketName})
	if err != nil {
		return 0, err
	}
	if err := wire.Send(conn, knock{string(key), request}, os.Stdin, os.Stdout, os.Stderr); err != nil {
		return 0, err
	}
	code, _, err = wire.Receive[int](conn)
	return code, err
}
