package usher

import (
	"net"
	"os"

	"phax.dev/phax/exec/host/proc"
	"phax.dev/phax/exec/host/sandbox/wire"
)

// name is the argument with which phax's program is an usher.
const name = "phax-usher"

// This is in init so that it works in every program that can start an usher.
func init() {
	if len(os.Args) != 2 || os.Args[1] != name {
		return
	}
	// phax signals the processes whose ids it is told, so no command may take the usher over.
	if err := refuseTracing(); err != nil {
		os.Exit(1)
	}
	control, err := wire.Adopt(os.Stdin)
	if err != nil {
		os.Exit(1)
	}
	for {
		end, err := wire.TakeOver(control)
		if err != nil {
			os.Exit(0)
		}
		if conn, err := wire.Adopt(end); err == nil {
			go serve(conn)
		}
	}
}

// serve starts one process, and reports its start and its end.
// If nobody listens any more, there is nothing to do about it.
func serve(conn *net.UnixConn) {
	defer func() { _ = conn.Close() }()
	launch, files, err := wire.Receive[proc.Launch](conn)
	if err != nil || len(files) != len(proc.Stdio{}) {
		return
	}
	process, err := proc.Start(launch, proc.Stdio(files))
	wire.Close(files)
	if err != nil {
		_ = wire.Send(conn, started{Failure: err.Error()})
		return
	}
	_ = wire.Send(conn, started{PID: process.PID})
	wire.ReportExit(conn, process.Exited)
}
