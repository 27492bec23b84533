package main

import (
	"cmp"
	"context"
	"errors"
	"time"

	"go.temporal.io/api/serviceerror"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/contrib/envconfig"

	"phax.dev/phax/exec/fault"
)

// answerTimeout is how long the server has to answer one request.
const answerTimeout = 5 * time.Second

// serverFlags say where Temporal is. What they leave out, TLS and API keys
// too, comes from the variables and the file that Temporal's own tools read.
type serverFlags struct {
	Address   string `help:"Temporal's address. Default: TEMPORAL_ADDRESS, temporal.toml, or localhost:7233." placeholder:"HOST:PORT"`
	Namespace string `help:"The namespace. Default: TEMPORAL_NAMESPACE, temporal.toml, or default." placeholder:"NAME"`
	TaskQueue string `help:"The task queue, one for each repository. Default: executor.taskQueue's." placeholder:"NAME"`
}

func (f serverFlags) options() (client.Options, error) {
	options, err := envconfig.LoadDefaultClientOptions()
	if err != nil {
		return options, fault.New(fault.Invalid, "cannot load Temporal's client settings: %v", err)
	}
	options.HostPort = cmp.Or(f.Address, options.HostPort, client.DefaultHostPort)
	options.Namespace = cmp.Or(f.Namespace, options.Namespace, client.DefaultNamespace)
	return options, nil
}

func dial(ctx context.Context, options client.Options) (client.Client, error) {
	ctx, cancel := context.WithTimeout(ctx, answerTimeout)
	defer cancel()
	c, err := client.DialContext(ctx, options)
	if err != nil {
		return nil, serverFault(options, err)
	}
	return c, nil
}

// serverFault explains a request that failed.
func serverFault(options client.Options, err error) *fault.Error {
	if _, ok := errors.AsType[*serviceerror.NamespaceNotFound](err); ok {
		return fault.New(fault.Preflight, "Temporal at %s has no namespace %q", options.HostPort, options.Namespace)
	}
	if !isTransient(err) {
		return fault.New(fault.Preflight, "cannot use Temporal at %s", options.HostPort).Showing(err.Error())
	}
	return fault.New(fault.Preflight, "cannot reach Temporal at %s", options.HostPort).Showing(err.Error())
}

// isTransient reports whether a request may succeed if it is made again.
func isTransient(err error) bool {
	_, down := errors.AsType[*serviceerror.Unavailable](err)
	_, slow := errors.AsType[*serviceerror.DeadlineExceeded](err)
	_, busy := errors.AsType[*serviceerror.ResourceExhausted](err)
	_, dropped := errors.AsType[*serviceerror.Canceled](err)
	return down || slow || busy || dropped || errors.Is(err, context.DeadlineExceeded)
}

func isNotFound(err error) bool {
	_, ok := errors.AsType[*serviceerror.NotFound](err)
	return ok
}
