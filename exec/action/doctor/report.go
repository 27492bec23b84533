package doctor

import (
	"cmp"
	"errors"
	"slices"

	"phax.dev/phax/eval/diag"
	"phax.dev/phax/exec/fault"
)

// Status is how a check has come out.
type Status string

// The statuses.
const (
	OK   Status = "ok"
	Warn Status = "warn"
	Fail Status = "fail"
)

// Finding is the outcome of one check.
type Finding struct {
	Name    string `json:"name"`
	Status  Status `json:"status"`
	Message string `json:"message"`
	Detail  string `json:"detail,omitempty"`
	Next    string `json:"next,omitempty"`
}

// Report is the outcome of all checks.
type Report struct {
	OK     bool      `json:"ok"`
	Checks []Finding `json:"checks"`
	// Exit is the code that a run would end with, if a check has failed.
	Exit fault.Kind `json:"-"`
}

// note records a check that has passed with message, or failed with err. It reports whether it passed.
func (e *examination) note(name, message string, err error) bool {
	if err == nil {
		e.add(Finding{Name: name, Status: OK, Message: message})
		return true
	}
	stop := fault.From(err)
	if found, ok := errors.AsType[diag.List](err); ok {
		stop = fault.New(fault.Invalid, "is not valid").Showing(found.Error())
	}
	e.report.Exit = cmp.Or(e.report.Exit, stop.Kind)
	e.add(Finding{Name: name, Status: Fail, Message: stop.Message, Detail: stop.Detail, Next: stop.Next})
	return false
}

func (e *examination) warn(name, message, next string) {
	e.add(Finding{Name: name, Status: Warn, Message: message, Next: next})
}

func (e *examination) add(f Finding) {
	// After a Ctrl-C, a check fails for that reason alone.
	interrupted := e.ctx.Err() != nil
	repeated := f.Status != OK && slices.Contains(e.report.Checks, f)
	if interrupted || repeated {
		return
	}
	e.report.Checks = append(e.report.Checks, f)
	e.OnFinding(f)
}
