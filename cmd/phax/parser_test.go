package main

import (
	"slices"
	"testing"
)

// Start-up time rests on this, and so does the reference being true of what runs.
func TestEachCommandIsParsedAlone(t *testing.T) {
	all := newParser(&commandLine{}).Model
	for _, command := range slices.Clone(all.Children) {
		alone, _ := parserFor(command.Name)
		all.Children = append(all.Children[:0], command)
		if got, want := usageKDL(alone.Model), usageKDL(all); got != want {
			t.Errorf("%s is parsed as\n%s\nnot as\n%s", command.Name, got, want)
		}
	}
}

func TestSectionsNameRealCommands(t *testing.T) {
	var names []string
	for _, command := range newParser(&commandLine{}).Model.Children {
		names = append(names, command.Name)
	}
	for _, s := range sections {
		for _, name := range s.first {
			if !slices.Contains(names, name) {
				t.Errorf("%q lists %s, which is no command", s.title, name)
			}
		}
	}
}
