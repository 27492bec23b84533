// Package sched runs tasks at once, up to a limit, the most urgent first.
package sched

import (
	"container/heap"
	"sync"

	"github.com/sourcegraph/conc"
)

// Task is a piece of work that is ready to run.
type Task struct {
	// The highest Rank starts first, and among equals the lowest Order.
	Rank, Order int
	// At most Limit tasks of one Class run at once; zero is no limit of its own.
	Class string
	Limit int
	// Run may submit more tasks, which are considered before its job is given away.
	Run func()
}

// Scheduler hands out a fixed number of jobs.
type Scheduler struct {
	mu      sync.Mutex
	free    int
	classes map[string]*class
	running conc.WaitGroup
}

// class is a queue of tasks, kept as a heap.
type class struct {
	tasks   []Task
	running int
}

// New returns a scheduler that runs up to jobs tasks at once.
func New(jobs int) *Scheduler { return &Scheduler{free: jobs, classes: map[string]*class{}} }

// Submit queues tasks together, so that the most urgent of them starts first.
func (s *Scheduler) Submit(tasks ...Task) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, t := range tasks {
		if s.classes[t.Class] == nil {
			s.classes[t.Class] = new(class)
		}
		heap.Push(s.classes[t.Class], t)
	}
	s.fill()
}

// Wait returns when every task has run, and passes on a task's panic.
func (s *Scheduler) Wait() { s.running.Wait() }

func (s *Scheduler) fill() {
	for s.free > 0 {
		c := s.next()
		if c == nil {
			return
		}
		t := heap.Pop(c).(Task)
		s.free--
		c.running++
		s.running.Go(func() {
			defer s.done(c)
			t.Run()
		})
	}
}

func (s *Scheduler) done(c *class) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.free++
	c.running--
	s.fill()
}

// next returns the class that has room and the most urgent task.
func (s *Scheduler) next() (best *class) {
	for _, c := range s.classes {
		if len(c.tasks) == 0 || c.tasks[0].Limit > 0 && c.running >= c.tasks[0].Limit {
			continue
		}
		if best == nil || c.tasks[0].before(best.tasks[0]) {
			best = c
		}
	}
	return best
}

func (t Task) before(u Task) bool { return t.Rank > u.Rank || t.Rank == u.Rank && t.Order < u.Order }

func (c *class) Len() int           { return len(c.tasks) }
func (c *class) Less(i, j int) bool { return c.tasks[i].before(c.tasks[j]) }
func (c *class) Swap(i, j int)      { c.tasks[i], c.tasks[j] = c.tasks[j], c.tasks[i] }
func (c *class) Push(t any)         { c.tasks = append(c.tasks, t.(Task)) }
func (c *class) Pop() any {
	last := c.tasks[len(c.tasks)-1]
	c.tasks = c.tasks[:len(c.tasks)-1]
	return last
}
