package sandbox

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// access is what a program can do with a place.
type access int

const (
	// readOnly is also what holds wherever no place says otherwise.
	readOnly access = iota
	hidden
	// scratch is a temporary folder of the system's. A box has its own.
	scratch
	// checkout is the user's. A box has the worktree there, and a fence hides it.
	checkout
	// cache gets a private layer in a box. A fence does not show it.
	cache
	// environment gets a private layer in a box, and is read-only in a fence.
	environment
	writable
)

func (a access) showsOriginal() bool { return a != hidden && a != scratch && a != checkout }

// place is a file or folder with all that lies below it, apart from deeper places. Its path has no links.
type place struct {
	path   string
	access access
	// usual is where in the home folder programs look for it, if they do.
	usual string
}

// link is a symbolic link on the way to a place, which lies where a box would not show it.
type link struct{ path, text string }

// view is what of the machine's files a program gets.
type view struct {
	places []place
	links  []link
}

func (v view) clone() view { return view{slices.Clone(v.places), slices.Clone(v.links)} }

// at returns the deepest place that holds a path, or else the rest of the machine.
func (v *view) at(path string) place {
	deepest := place{path: "/"}
	for _, p := range v.places {
		if len(p.path) >= len(deepest.path) && within(path, p.path) {
			deepest = p
		}
	}
	return deepest
}

func (v *view) accessTo(path string) access { return v.at(path).access }

// set adds a place, instead of any at the same path.
func (v *view) set(p place) {
	v.places = slices.DeleteFunc(v.places, func(other place) bool { return other.path == p.path })
	v.places = append(v.places, p)
}

// open makes a place writable with all that is shown below it.
func (v *view) open(p place) {
	v.places = slices.DeleteFunc(v.places, func(other place) bool {
		return other.access == readOnly && within(other.path, p.path)
	})
	v.set(p)
}

// hide hides a path that would show.
func (v *view) hide(path string) {
	if path != "/" && filepath.IsAbs(path) && v.accessTo(path).showsOriginal() && exists(path) {
		v.set(place{path: path, access: hidden})
	}
}

// reach keeps the links on the way to a path in sight, and returns where they lead, or "" for nowhere.
func (v *view) reach(path string) string {
	if !filepath.IsAbs(path) || !exists(path) {
		return ""
	}
	target, links := follow(path)
	for _, l := range links {
		if a := v.accessTo(l.path); (a == hidden || a == scratch) && !slices.Contains(v.links, l) {
			v.links = append(v.links, l)
		}
	}
	return target
}

// inOrder returns the places so that each comes after those that hold it.
func (v *view) inOrder() []place {
	return slices.SortedFunc(slices.Values(v.places), func(a, b place) int { return cmp.Compare(a.path, b.path) })
}

// paths returns the paths of the places with one of the given kinds of access.
func (v *view) paths(kinds ...access) []string {
	var paths []string
	for _, p := range v.inOrder() {
		if slices.Contains(kinds, p.access) {
			paths = append(paths, p.path)
		}
	}
	return paths
}

// follow resolves an absolute path that exists, and returns the links on its way too.
func follow(path string) (target string, links []link) {
	const mostLinks = 40
	target = "/"
	for names := strings.Split(path, "/"); len(names) > 0 && len(links) < mostLinks; {
		next := filepath.Join(target, names[0])
		names = names[1:]
		text, err := os.Readlink(next)
		if err != nil {
			target = next
			continue
		}
		links = append(links, link{next, text})
		names = append(strings.Split(text, "/"), names...)
		if filepath.IsAbs(text) {
			target = "/"
		}
	}
	return target, links
}
