package proc

import (
	"bytes"
	"os"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// Process ids are handed out in order, so the tree of a short run lies between its leader
// and the newest id. Within these bounds the ids cannot have gone all the way round.
const (
	shortRun = 500 * time.Millisecond
	fewIDs   = 256
)

// processes returns at least the processes that were started since leader was, at began.
func processes(leader int, began time.Time) ([]process, error) {
	if leader == 0 || time.Since(began) > shortRun {
		return allProcesses()
	}
	var table []process
	// Asking for the newest id again finds a child whose parent forked and left meanwhile.
	for next := leader; ; {
		newest := newestID()
		if newest < leader || newest > leader+fewIDs {
			return allProcesses()
		}
		if next > newest {
			return table, nil
		}
		for ; next <= newest; next++ {
			table = appendProcess(table, next)
		}
	}
}

func newestID() int {
	text, _ := os.ReadFile("/proc/sys/kernel/ns_last_pid")
	id, _ := strconv.Atoi(string(bytes.TrimSpace(text)))
	return id
}

func allProcesses() ([]process, error) {
	dir, err := os.Open("/proc")
	if err != nil {
		return nil, err
	}
	defer func() { _ = dir.Close() }()
	before := newestID()
	names, err := dir.Readdirnames(0)
	var table []process
	for _, name := range names {
		if pid, err := strconv.Atoi(name); err == nil {
			table = appendProcess(table, pid)
		}
	}
	for pid := before + 1; pid <= min(newestID(), before+fewIDs); pid++ {
		table = appendProcess(table, pid)
	}
	return table, err
}

// appendProcess adds pid, unless it is gone, the kernel's, or in phax's own session.
func appendProcess(table []process, pid int) []process {
	session, err := unix.Getsid(pid)
	if own, _ := unix.Getsid(0); err != nil || session == 0 || session == own {
		return table
	}
	dir := "/proc/" + strconv.Itoa(pid)
	stat, _ := os.ReadFile(dir + "/stat")
	// The fields follow the program's name, which may hold anything.
	fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
	const state, parent, threads = 0, 1, 17
	if len(fields) <= threads {
		return table
	}
	p := process{pid: pid, session: session, zombie: fields[state] == "Z" && fields[threads] == "1"}
	p.parent, _ = strconv.Atoi(fields[parent])
	environ, _ := os.ReadFile(dir + "/environ")
	p.marks = marksIn(environ)
	var limit unix.Rlimit
	if unix.Prlimit(pid, unix.RLIMIT_LOCKS, nil, &limit) == nil {
		p.marks = append(p.marks, Mark(limit.Cur))
	}
	return append(table, p)
}
