package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/charmbracelet/log"
	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/contrib/envconfig"
	sdklog "go.temporal.io/sdk/log"
	"go.temporal.io/sdk/worker"
	"go.temporal.io/sdk/workflow"

	"phax.dev/phax/eval"
	"phax.dev/phax/exec/fault"
	"phax.dev/phax/exec/load"
	"phax.dev/phax/exec/remote"
	"phax.dev/phax/exec/repo/share"
)

type workerCmd struct {
	serverFlags
	Repo     string `required:"" help:"The repository to serve: the one that the runs' executor.remote names." placeholder:"URL"`
	Jobs     *int   `short:"j" help:"Phases at once. Default: jobs in this machine's config." placeholder:"N"`
	Security string `help:"The floor: a job that asks for more than this profile allows is refused. Default: this machine's config, else secure." placeholder:"MODE"`
}

const (
	// stopTimeout is how long a worker that is told to stop has to report its jobs' work.
	stopTimeout     = 30 * time.Second
	compactInterval = 6 * time.Hour
)

func (c *workerCmd) Run(ctx context.Context) error {
	options, err := c.options()
	if err != nil {
		return err
	}
	machine, err := c.machine(ctx)
	if err != nil {
		return err
	}
	logger := log.NewWithOptions(os.Stderr, log.Options{ReportTimestamp: true})
	options.Identity = machine.Name
	warnings := log.NewWithOptions(os.Stderr, log.Options{ReportTimestamp: true, Level: log.WarnLevel})
	options.Logger = sdklog.NewStructuredLogger(slog.New(warnings))
	server, err := dial(ctx, options)
	if err != nil {
		return err
	}
	defer server.Close()
	w, err := remote.OpenWorker(ctx, machine)
	if err != nil {
		return err
	}
	defer w.Close()

	queue := cmp.Or(c.TaskQueue, machine.Config.Executor.TaskQueue)
	fatal := make(chan error, 1)
	polling := worker.New(server, queue, worker.Options{
		MaxConcurrentActivityExecutionSize: machine.Jobs,
		WorkerStopTimeout:                  stopTimeout,
		// A worker that starts an activity eagerly would pass over those that wait on the queue.
		DisableEagerActivities: true,
		// A workflow that a lost worker had cached is taken up by another this soon.
		StickyScheduleToStartTimeout: time.Second,
		OnFatalError:                 func(err error) { fatal <- err },
	})
	polling.RegisterWorkflowWithOptions(hello, workflow.RegisterOptions{Name: helloWorkflow})
	polling.RegisterWorkflowWithOptions(phase, workflow.RegisterOptions{Name: phaseWorkflow})
	activities := &attempts{worker: w, server: server, log: logger}
	polling.RegisterActivityWithOptions(activities.attempt, activity.RegisterOptions{Name: phaseActivity})
	if err := polling.Start(); err != nil {
		return serverFault(options, err)
	}
	defer polling.Stop()
	logger.Info("ready", "worker", machine.Name, "repo", share.WithoutLogin(machine.Address), "queue", queue,
		"jobs", machine.Jobs, "security", machine.Config.Security.Profile, "checkout", w.Checkout())
	for ticks := time.Tick(compactInterval); ; {
		select {
		case <-ctx.Done():
			logger.Info("stopping; running phases go to other workers")
			return nil
		case err := <-fatal:
			return serverFault(options, err)
		case <-ticks:
			if err := w.Compact(ctx); err != nil {
				logger.Warn("cannot pack the clone", "error", err)
			}
		}
	}
}

// machine loads the worker's own settings. None comes from the repository,
// which anyone who can run a plan can write to.
func (c *workerCmd) machine(ctx context.Context) (m remote.Machine, err error) {
	overrides := eval.Overrides{Security: c.Security}
	if c.Jobs != nil {
		overrides.Jobs = *c.Jobs
		if *c.Jobs < 1 {
			return m, fault.New(fault.Invalid, "--jobs must be at least 1")
		}
	}
	project, err := load.Project(ctx, filepath.Join(eval.UserDir(), "workers"), overrides)
	if err == nil {
		m.Routing, err = load.Routing(ctx, project.Root)
	}
	if err != nil {
		return m, fault.New(fault.Invalid, "this machine's settings are not valid").Showing(err.Error())
	}
	host, _ := os.Hostname()
	m.Name = fmt.Sprintf("%d@%s", os.Getpid(), host)
	m.Address = c.Repo
	m.Jobs = project.Config.Jobs
	m.Config = project.Config
	if _, err := os.Stat(c.Repo); err == nil {
		m.Address, err = filepath.Abs(c.Repo)
		if err != nil {
			return m, err
		}
	}
	m.Config.Security.Logins = temporalKeys()
	return m, errors.Join(dropTemporalVariables(), os.Setenv("GIT_TERMINAL_PROMPT", "0"))
}

// temporalKeys returns the files that hold the worker's login, with which a gate could take or forge jobs.
func temporalKeys() (paths []string) {
	files := []string{cmp.Or(os.Getenv("TEMPORAL_CONFIG_FILE"), envconfig.DefaultConfigFilePath())}
	profile, err := envconfig.LoadClientConfigProfile(envconfig.LoadClientConfigProfileOptions{})
	if err == nil && profile.TLS != nil {
		files = append(files, profile.TLS.ClientKeyPath)
	}
	for _, file := range files {
		if path, err := filepath.Abs(file); err == nil && file != "" {
			paths = append(paths, path)
		}
	}
	return paths
}

// dropTemporalVariables keeps the worker's connection from all that it starts.
func dropTemporalVariables() (err error) {
	for _, entry := range os.Environ() {
		if name, _, _ := strings.Cut(entry, "="); strings.HasPrefix(name, "TEMPORAL_") {
			err = errors.Join(err, os.Unsetenv(name))
		}
	}
	return err
}
