// Package histories holds a seeded model-based test of phax's cache. It draws what people do to a plan and
// a repository between runs, drives the real program through it, and holds each result to an oracle that
// shares no code with phax.
//
// "make test" plays a few histories, and "make test-histories" many. A failure prints the history, and the
// flag that plays it again.
package histories
