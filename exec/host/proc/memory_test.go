package proc

import (
	"testing"
	"testing/fstest"
)

func TestMemoryIsTheMachinesOrTheContainers(t *testing.T) {
	files := fstest.MapFS{}
	if got, known := readMemory(files); known {
		t.Errorf("with no files: %+v", got)
	}
	files["proc/meminfo"] = &fstest.MapFile{Data: []byte("MemTotal:  8 kB\nMemFree: 1 kB\nMemAvailable:  6 kB\n")}
	files["sys/fs/cgroup/memory.current"] = &fstest.MapFile{Data: []byte("3000\n")}
	files["sys/fs/cgroup/memory.stat"] = &fstest.MapFile{Data: []byte("active_file 7\ninactive_file 500\n")}
	for limit, want := range map[string]Memory{
		"max\n":   {Total: 8192, Available: 6144},
		"99999\n": {Total: 8192, Available: 6144},
		"4000\n":  {Total: 4000, Available: 1500},
	} {
		files["sys/fs/cgroup/memory.max"] = &fstest.MapFile{Data: []byte(limit)}
		if got, known := readMemory(files); !known || got != want {
			t.Errorf("with the limit %q: %+v, want %+v", limit, got, want)
		}
	}
}
