// Package fault defines the errors that stop phax. Each has a kind, which is also
// the exit code, and may name the one command that goes on.
package fault

import (
	"context"
	"errors"
	"fmt"
	"strings"
)

// Kind classifies a stop. Its value is the exit code.
type Kind int

// The kinds of stop.
const (
	Other       Kind = 1
	Invalid     Kind = 2
	UnsafeGit   Kind = 3
	Gates       Kind = 4
	Agent       Kind = 5
	Unsaved     Kind = 6
	Locked      Kind = 7
	Limit       Kind = 8
	NoChange    Kind = 9
	Damaged     Kind = 10
	Preflight   Kind = 11
	Unapproved  Kind = 12
	Waiting     Kind = 13
	Interrupted Kind = 130
)

// Error is a stop with its cause. It is plain data, so that it can be stored and sent.
type Error struct {
	Kind    Kind   `json:"exit"`
	Message string `json:"message"`
	// Detail is an excerpt of the output that shows the cause.
	Detail string `json:"detail,omitempty"`
	// Next is the command that goes on, with any step that must come before it.
	Next string `json:"next,omitempty"`
	// localAdvice is the part of Message that is of use only on the machine that made it. It is not stored.
	localAdvice string
}

func (e *Error) Error() string { return e.Message }

// New returns a stop of the given kind.
func New(kind Kind, format string, args ...any) *Error {
	return &Error{Kind: kind, Message: fmt.Sprintf(format, args...)}
}

// Then sets the way on.
func (e *Error) Then(format string, args ...any) *Error {
	e.Next = fmt.Sprintf(format, args...)
	return e
}

// Showing sets the excerpt.
func (e *Error) Showing(detail string) *Error {
	e.Detail = detail
	return e
}

// AdviseLocally ends the message with advice that is of use only on this machine, such as a folder to work in.
func (e *Error) AdviseLocally(format string, args ...any) *Error {
	e.localAdvice = fmt.Sprintf(format, args...)
	e.Message += "; " + e.localAdvice
	return e
}

// Elsewhere returns a copy of the stop for a reader on another machine, with advice in place of any local advice.
func (e *Error) Elsewhere(advice string) *Error {
	stop := *e
	if stop.localAdvice != "" {
		stop.Message = strings.Replace(stop.Message, stop.localAdvice, advice, 1)
		stop.localAdvice = ""
	}
	return &stop
}

// ShowingPaths sets the excerpt to the first few of paths, one a line.
func (e *Error) ShowingPaths(paths []string) *Error {
	return e.Showing(strings.Join(FirstFew(paths), "\n"))
}

// From returns err as a stop, with the whole message of any wrapping.
func From(err error) *Error {
	if e, ok := errors.AsType[*Error](err); ok {
		wrapped := *e
		wrapped.Message = err.Error()
		return &wrapped
	}
	if errors.Is(err, context.Canceled) {
		return New(Interrupted, "interrupted")
	}
	return New(Other, "%v", err)
}

// FirstFew bounds a list for a message.
func FirstFew(items []string) []string {
	const maxShown = 10
	if len(items) <= maxShown {
		return items
	}
	return append(items[:maxShown:maxShown], fmt.Sprintf("and %d more", len(items)-maxShown))
}
