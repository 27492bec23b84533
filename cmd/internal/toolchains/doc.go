// Package toolchains holds the tests that run phax on small projects with real toolchains.
// They have the build tag toolchains, and "make test-toolchains" installs what they need.
package toolchains
