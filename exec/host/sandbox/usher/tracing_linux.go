package usher

import "golang.org/x/sys/unix"

func refuseTracing() error { return unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0) }
