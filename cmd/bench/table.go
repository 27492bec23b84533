package main

import (
	"fmt"
	"os/exec"
	"runtime"
	"strings"
	"time"
)

// line prints a line of the table.
func line(work, measured, target, result string) {
	fmt.Printf("| %s | %s | %s | %s |\n", work, measured, target, result)
}

// report prints a measurement that has a target.
func report(work, measured, target string, met bool) {
	result := "**missed**"
	if met {
		result = "met"
	}
	line(work, measured, target, result)
}

// reportRatio prints a time that may be at most limit times the time of base.
func reportRatio(work string, got, base time.Duration, baseName string, limit float64) {
	report(work, ratio(got, base), fmt.Sprintf("≤ %g× %s", limit, baseName), float64(got) <= limit*float64(base))
}

func ratio(got, base time.Duration) string {
	return fmt.Sprintf("%.2f× (%s against %s)", float64(got)/float64(base), duration(got), duration(base))
}

func duration(d time.Duration) string {
	if d >= time.Second {
		return fmt.Sprintf("%.2f s", d.Seconds())
	}
	return fmt.Sprintf("%.1f ms", d.Seconds()*1000)
}

func megabytes(bytes int64) string { return fmt.Sprintf("%.0f MB", float64(bytes)/1e6) }

func hardware() string {
	script := `sed -n 's/^model name[^:]*: //p' /proc/cpuinfo | head -n 1; ` +
		`awk '/MemTotal/ {printf "%.0f GiB\n", $2/2^20}' /proc/meminfo`
	if runtime.GOOS == "darwin" {
		script = `sysctl -n machdep.cpu.brand_string; echo "$(($(sysctl -n hw.memsize) >> 30)) GiB"`
	}
	facts, _ := exec.Command("sh", "-c", script+"; uname -srm; git --version").Output()
	listed := strings.ReplaceAll(strings.TrimSpace(string(facts)), "\n", ", ")
	return fmt.Sprintf("%d cores, %s, %s.", runtime.NumCPU(), listed, runtime.Version())
}
