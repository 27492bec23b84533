package keeper

import (
	"errors"

	"phax.dev/phax/exec/host/proc"
)

// greeting is the first message to a keeper. Each later one only brings the connection for a request.
type greeting struct{ Layers []Layer }

type verb int

const (
	openRoom verb = iota
	startProcess
	suspendHosts
	listRefused
)

type request struct {
	Verb verb
	Plan Plan
	Room int

	Launch proc.Launch
	// Streams says which standard stream each file of the message is.
	Streams []int

	Suspended bool
}

// reply answers a request. If that has started a process, its exit status follows.
type reply struct {
	Failure failure
	Room    int
	PID     int
	Refused []string
}

// failure is an error on its way to phax. It has no text if all went well.
type failure struct {
	Text                     string
	Unavailable, CannotStart bool
}

func failureOf(err error) failure {
	if err == nil {
		return failure{}
	}
	_, unavailable := errors.AsType[*Unavailable](err)
	_, cannotStart := errors.AsType[*proc.StartError](err)
	return failure{Text: err.Error(), Unavailable: unavailable, CannotStart: cannotStart}
}

func (f failure) asError() error {
	switch {
	case f.Text == "":
		return nil
	case f.Unavailable:
		return &Unavailable{f.Text}
	case f.CannotStart:
		return &proc.StartError{Cause: errors.New(f.Text)}
	}
	return errors.New(f.Text)
}
