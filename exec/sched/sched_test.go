package sched

import (
	"flag"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"pgregory.net/rapid"
)

func TestMain(m *testing.M) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	m.Run()
}

// With a fake clock, every instant can be checked: no limit is passed, and no job is idle while a task could run.
func TestLimitsHoldAndNoJobIdles(t *testing.T) {
	rapid.Check(t, func(rt *rapid.T) {
		jobs := rapid.IntRange(1, 5).Draw(rt, "jobs")
		limits := map[string]int{"": 0, "one": 1, "two": 2}
		classes := rapid.SliceOfN(rapid.SampledFrom([]string{"", "one", "two"}), 1, 20).Draw(rt, "classes")
		seconds := rapid.SliceOfN(rapid.IntRange(1, 4), len(classes), len(classes)).Draw(rt, "seconds")
		synctest.Test(t, func(t *testing.T) {
			var mu sync.Mutex
			waiting, running := map[string]int{}, map[string]int{}
			count := func(class string, toRunning, fromWaiting int) {
				mu.Lock()
				defer mu.Unlock()
				running[class] += toRunning
				waiting[class] -= fromWaiting
			}
			var tasks []Task
			for i, class := range classes {
				waiting[class]++
				tasks = append(tasks, Task{Order: i, Class: class, Limit: limits[class], Run: func() {
					count(class, 1, 1)
					time.Sleep(time.Duration(seconds[i]) * time.Second)
					count(class, -1, 0)
				}})
			}
			s := New(jobs)
			s.Submit(tasks...)
			for total := 1; total > 0; time.Sleep(time.Second) {
				synctest.Wait()
				mu.Lock()
				total = running[""] + running["one"] + running["two"]
				for class, limit := range limits {
					hasRoom := limit == 0 || running[class] < limit
					overLimit := total > jobs || limit > 0 && running[class] > limit
					idles := total < jobs && hasRoom && waiting[class] > 0
					if overLimit || idles {
						t.Errorf("with %d jobs, %v run and %v wait", jobs, running, waiting)
					}
				}
				mu.Unlock()
			}
			s.Wait()
		})
	})
}

func TestLongestChainFirstThenFileOrder(t *testing.T) {
	s := New(1)
	var order []string
	task := func(name string, rank, place int, then ...Task) Task {
		return Task{Rank: rank, Order: place, Run: func() {
			order = append(order, name)
			s.Submit(then...)
		}}
	}
	s.Submit(task("short", 1, 0), task("long", 3, 2, task("long's next", 2, 3)), task("also short", 1, 1))
	s.Wait()
	if want := []string{"long", "long's next", "short", "also short"}; !slices.Equal(order, want) {
		t.Errorf("ran %v, want %v", order, want)
	}
}
