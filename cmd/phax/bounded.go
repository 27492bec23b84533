package main

import (
	"os"

	"phax.dev/phax/exec/fault"
	"phax.dev/phax/exec/load"
)

// bounded runs an evaluation in this process, which ends past a limit or on an interrupt.
// Package load can go on after either, and survives one huge allocation, so prefer it.
func (a *app) bounded(what string, evaluate func() error) error {
	var result error
	done := make(chan struct{})
	go func() {
		defer close(done)
		result = evaluate()
	}()
	err := load.DefaultLimits.Watch(a.ctx, done)
	if err == nil {
		return result
	}
	if a.ctx.Err() == nil {
		err = fault.New(fault.Invalid, "%s %v", what, err)
	}
	os.Exit(a.exitCode(err))
	return err
}
