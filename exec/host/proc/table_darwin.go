package proc

import (
	"os"
	"time"

	"golang.org/x/sys/unix"
)

// processes returns at least the user's processes that were started since began.
func processes(_ int, began time.Time) ([]process, error) {
	const zombie = 5 // SZOMB in sys/proc.h
	rows, err := unix.SysctlKinfoProcSlice("kern.proc.uid", os.Getuid())
	var table []process
	for _, row := range rows {
		if time.Unix(row.Proc.P_starttime.Unix()).Before(began.Add(-time.Second)) {
			continue
		}
		pid := int(row.Proc.P_pid)
		session, err := unix.Getsid(pid)
		if err != nil {
			continue
		}
		argsAndEnviron, _ := unix.SysctlRaw("kern.procargs2", pid)
		table = append(table, process{
			pid: pid, parent: int(row.Eproc.Ppid), session: session,
			zombie: row.Proc.P_stat == zombie, marks: marksIn(argsAndEnviron),
		})
	}
	return table, err
}
