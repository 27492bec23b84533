// Package realcli holds the tests that run real agent CLIs: on the scripted model with the
// build tag cli, and on the live services with the tag e2e.
package realcli
