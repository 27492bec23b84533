package main

import (
	"testing"

	"phax.dev/phax/cmd/internal/contract"
)

func TestTheCommandsThatCallAgentsExist(t *testing.T) {
	exists := map[string]bool{}
	for _, command := range wholeGrammar().Leaves(false) {
		exists[contract.Path(command)] = true
	}
	for _, path := range callAgents {
		if !exists[path] {
			t.Errorf("there is no command %q", path)
		}
	}
}
