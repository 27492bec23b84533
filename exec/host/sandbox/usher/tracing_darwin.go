package usher

import "golang.org/x/sys/unix"

func refuseTracing() error { return unix.PtraceDenyAttach() }
