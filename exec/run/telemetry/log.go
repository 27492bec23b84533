package telemetry

import (
	"io"
	"time"

	"github.com/charmbracelet/log"

	"phax.dev/phax/exec/run/state"
)

// Version is the format of the lines that JSON writes.
const Version = 1

// Text returns telemetry that writes lines for a person.
func Text(w io.Writer) SystemTelemetry {
	return logger{log.NewWithOptions(w, log.Options{ReportTimestamp: true, TimeFormat: "15:04:05.000"})}
}

// JSON returns telemetry that writes one JSON object a line.
func JSON(w io.Writer) SystemTelemetry {
	options := log.Options{ReportTimestamp: true, TimeFormat: time.RFC3339Nano, Formatter: log.JSONFormatter}
	return logger{log.NewWithOptions(w, options).With("version", Version)}
}

type logger struct{ log *log.Logger }

func (l logger) at(s Source) *log.Logger {
	if s.Node == "" {
		return l.log.With("run", s.Run)
	}
	return l.log.With("run", s.Run, "node", s.Node)
}

func (l logger) Transition(t Transition) {
	level := log.InfoLevel
	if t.Disposition == state.Unexpected {
		level = log.ErrorLevel
	}
	l.at(t.Source).Log(level, "transition",
		"event", t.Event, "disposition", string(t.Disposition), "from", t.From, "to", t.To)
}

func (l logger) AdapterCall(c AdapterCall) {
	call := l.at(c.Source).With("adapter", c.Adapter, "operation", string(c.Operation), "model", c.Model,
		"inputTokens", c.Usage.Input, "outputTokens", c.Usage.Output, "costUSD", c.Usage.CostUSD)
	if f := c.Failure; f != nil {
		call.Error("adapter failure",
			"kind", string(f.Kind), "exitCode", f.ExitCode, "cause", f.Message, "excerpt", f.Excerpt)
		return
	}
	call.Info("adapter call")
}

func (l logger) GateResult(s Source, g state.GateFinished) {
	l.at(s).Info("gate", "command", g.Command, "passed", g.Passed, "took", g.Took.String())
}

func (l logger) Artifact(a Artifact) { l.at(a.Source).Info("artifact", "kind", a.Kind, "name", a.Name) }
