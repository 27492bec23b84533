package load

import (
	"bytes"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"os"

	"phax.dev/phax/eval/diag"
)

const (
	// childName is the name under which a program is started to evaluate.
	childName = "phax-evaluate"
	// requestFD is the first descriptor after the standard ones.
	requestFD = 3
)

// This is in init so that it works in every program that can load a file.
func init() {
	registerJobs()
	if os.Args[0] != childName {
		return
	}
	if err := serve(os.NewFile(requestFD, "request"), os.Stdout); err != nil {
		os.Exit(1)
	}
	os.Exit(0)
}

// serve answers one request. It gives up when the parent's end of the pipe closes, as it does if that is killed.
func serve(parent io.Reader, out io.Writer) error {
	var r request
	if err := gob.NewDecoder(parent).Decode(&r); err != nil {
		return err
	}
	ctx, orphaned := context.WithCancel(context.Background())
	go func() {
		defer orphaned()
		_, _ = io.Copy(io.Discard, parent)
	}()
	r.Limits.enforce()

	done := make(chan struct{})
	var encoded bytes.Buffer
	var encodeErr error
	go func() {
		defer close(done)
		// An answer can be far larger than the values that it shares, so encoding it is bounded too.
		encodeErr = gob.NewEncoder(&encoded).Encode(r.reply())
	}()
	if err := r.Limits.watch(ctx, done); err != nil {
		return gob.NewEncoder(out).Encode(reply{Errors: r.blame(err)})
	}
	_, err := encoded.WriteTo(out)
	return errors.Join(encodeErr, err)
}

func (r request) reply() (got reply) {
	defer func() {
		if cause := recover(); cause != nil {
			got = reply{Errors: r.blame(fmt.Errorf("cannot be evaluated: %v", cause))}
		}
	}()
	result, err := r.Job.do()
	// Package eval has no other kind of error.
	found, _ := errors.AsType[diag.List](err)
	return reply{result, found}
}
