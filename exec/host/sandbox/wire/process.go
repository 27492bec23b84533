package wire

import (
	"errors"
	"net"
	"os"
)

// phax has other processes of its own start programs for it. It hands such a starter a new connection for each
// request, so that requests do not wait for each other. The last message on that connection is the exit status.

// HandOver gives the process at the other end of control the connection for one request.
// The caller still has to close end.
func HandOver(control *net.UnixConn, end *os.File) error { return Send(control, true, end) }

// TakeOver waits for the next HandOver.
func TakeOver(control *net.UnixConn) (end *os.File, err error) {
	_, files, err := Receive[bool](control)
	if err != nil {
		return nil, err
	}
	if len(files) != 1 {
		Close(files)
		return nil, errors.New("no connection came with the request")
	}
	return files[0], nil
}

// ReportExit waits for a program's exit status, and sends it to whoever still listens.
func ReportExit(conn *net.UnixConn, exited <-chan int) { _ = Send(conn, <-exited) }

// killed is the exit status of SIGKILL, which a program is given if its starter dies first.
const killed = 137

// AwaitExit gives the status that ReportExit sends, and then closes conn.
func AwaitExit(conn *net.UnixConn) <-chan int {
	exited := make(chan int, 1)
	go func() {
		defer func() { _ = conn.Close() }()
		code, _, err := Receive[int](conn)
		if err != nil {
			code = killed
		}
		exited <- code
	}()
	return exited
}
