// Package overlap predicts from planned files which plans get in each other's way.
package overlap

import (
	"maps"
	"path"
	"slices"
	"strings"

	"phax.dev/phax/eval/dag"
)

// Footprint is the set of paths, folders and globs that a plan may change.
type Footprint struct {
	entries map[string]bool
	globs   []string
}

// Of returns the footprint of a plan.
func Of(plan *dag.Plan) Footprint {
	f := Footprint{entries: map[string]bool{}}
	for _, phase := range plan.Phases {
		for _, entry := range phase.Files.All() {
			if !f.entries[entry] && strings.ContainsAny(entry, wildcards) {
				f.globs = append(f.globs, entry)
			}
			f.entries[entry] = true
		}
	}
	return f
}

const wildcards = "*?[{"

// Empty reports whether the plan names no file, so that nothing can be predicted.
func (f Footprint) Empty() bool { return len(f.entries) == 0 }

// Covered returns those of the paths that the footprint covers.
func (f Footprint) Covered(paths []string) []string {
	return slices.DeleteFunc(slices.Clone(paths), func(p string) bool {
		// Looking up the folders above a path keeps the cost from growing with the footprint.
		for at := p; at != "." && at != "/"; at = path.Dir(at) {
			if f.entries[at] {
				return false
			}
		}
		return !dag.MatchAny(f.globs, p)
	})
}

// shared returns the entries of either footprint that the other may change too.
func (f Footprint) shared(other Footprint) []string {
	theirs := f.Covered(slices.Collect(maps.Keys(other.entries)))
	ours := other.Covered(slices.Collect(maps.Keys(f.entries)))
	entries := slices.Concat(theirs, ours)
	for _, a := range f.globs {
		if slices.ContainsFunc(other.globs, func(b string) bool { return mayMeet(a, b) }) {
			entries = append(entries, a)
		}
	}
	slices.Sort(entries)
	return slices.Compact(entries)
}

// mayMeet reports whether the fixed ends of two globs leave room for a path that matches both.
func mayMeet(a, b string) bool {
	start := func(glob string) string { return glob[:strings.IndexAny(glob, wildcards)] }
	end := func(glob string) string { return glob[strings.LastIndexAny(glob, "*?]}")+1:] }
	// Brackets alone are most often a name, such as [id].tsx.
	return strings.ContainsAny(a, "*?{") && strings.ContainsAny(b, "*?{") &&
		(strings.HasPrefix(start(a), start(b)) || strings.HasPrefix(start(b), start(a))) &&
		(strings.HasSuffix(end(a), end(b)) || strings.HasSuffix(end(b), end(a)))
}

// Report says which plans conflict. It names plans by their paths.
type Report struct {
	Conflicts []Conflict `json:"conflicts"`
	// Waves are groups of plans that share no file, to be run and merged in turn.
	Waves [][]string `json:"waves"`
	// Unknown are the plans that name no files.
	Unknown []string `json:"unknown"`
}

// Conflict is a pair of plans with the files that both plan.
type Conflict struct {
	Plans [2]string `json:"plans"`
	Files []string  `json:"files"`
}

// Predict compares plans. Of two that conflict, the one given first gets the earlier wave.
func Predict(plans []*dag.Plan) Report {
	report := Report{Conflicts: []Conflict{}, Waves: [][]string{}, Unknown: []string{}}
	footprints, wave := make([]Footprint, len(plans)), make([]int, len(plans))
	for i, plan := range plans {
		footprints[i] = Of(plan)
		if footprints[i].Empty() {
			report.Unknown = append(report.Unknown, plan.Path)
		}
		for j, earlier := range plans[:i] {
			if files := footprints[j].shared(footprints[i]); len(files) > 0 {
				report.Conflicts = append(report.Conflicts, Conflict{[2]string{earlier.Path, plan.Path}, files})
				wave[i] = max(wave[i], wave[j]+1)
			}
		}
		if wave[i] == len(report.Waves) {
			report.Waves = append(report.Waves, nil)
		}
		report.Waves[wave[i]] = append(report.Waves[wave[i]], plan.Path)
	}
	return report
}
