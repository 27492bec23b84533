package main

import (
	"cmp"
	"slices"

	"github.com/alecthomas/kong"
)

// section is a heading of the help. It starts with the commands that it names, and goes on with the rest of its group.
type section struct {
	key, title string
	first      []string
}

var sections = []section{
	{"start", "Get started", []string{"init", "plan", "run", "status", "publish-pr"}},
	{"plan", "Write plans", []string{"vet", "graph", "why"}},
	{"run", "Steer a run", nil},
	{"look", "Look at runs", []string{"ls", "logs", "trace", "path"}},
	{"review", "Review and share", nil},
	{"setup", "Set up", []string{"doctor", "config"}},
}

// place is where the help lists a command: the index of its section, and its rank within that.
type place struct{ section, rank int }

// placeOf puts a command whose group has no section in the last one.
func placeOf(command *kong.Node) place {
	for i, s := range sections {
		if rank := slices.Index(s.first, command.Name); rank >= 0 {
			return place{i, rank}
		}
	}
	i := slices.IndexFunc(sections, func(s section) bool { return s.key == command.Group.Key })
	if i < 0 {
		i = len(sections) - 1
	}
	return place{i, len(sections[i].first)}
}

// arrange puts the commands under their headings, in order.
func arrange(k *kong.Kong) error {
	places := map[*kong.Node]place{}
	for _, command := range k.Model.Children {
		places[command] = placeOf(command)
		s := sections[places[command].section]
		command.Group = &kong.Group{Key: s.key, Title: s.title + ":"}
	}
	slices.SortStableFunc(k.Model.Children, func(a, b *kong.Node) int {
		return cmp.Or(places[a].section-places[b].section, places[a].rank-places[b].rank)
	})
	return nil
}
