package git

import (
	"bytes"
	"context"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"
	"unicode"
)

// A merge driver may report success and still drop a side, as the usual one for merge=ours does.
// Its command does not tell, so it is judged by what it makes of each file.

// mergeKeepingBothSides merges the sides, and notes the paths whose driver must not run.
func (m *merger) mergeKeepingBothSides(ctx context.Context) (mergeOutput, error) {
	ours, theirs := string(m.ours.Commit), string(m.theirs.Commit)
	// With drivers that fail, git lists each file that needs one, with its three versions.
	withoutDrivers, err := m.mergeTree(ctx, func(string) string { return "false" }, ours, theirs)
	if err != nil || withoutDrivers.clean || !m.worktree.Repo.HasMergeDrivers() {
		return withoutDrivers, err
	}
	merged, err := m.mergeTree(ctx, m.guardDriver, ours, theirs)
	if err != nil {
		return merged, err
	}
	byDrivers := slices.DeleteFunc(withoutDrivers.unmerged, func(u unmerged) bool { return merged.leftOpen(u.path) })
	if len(byDrivers) == 0 {
		return merged, nil
	}
	swapped, err := m.mergeTree(ctx, m.guardDriver, theirs, ours)
	if err != nil {
		return merged, err
	}
	for _, u := range byDrivers {
		file, err := m.worktree.Repo.readDriven(u, merged.tree, swapped.tree)
		if err != nil {
			return merged, err
		}
		if file.discardsASide() || !swapped.leftOpen(u.path) && file.favoursASide() {
			m.asText = append(m.asText, u.path)
		}
	}
	if len(m.asText) == 0 {
		return merged, nil
	}
	return m.mergeTree(ctx, m.guardDriver, ours, theirs)
}

func (o mergeOutput) leftOpen(path string) bool {
	return slices.ContainsFunc(o.unmerged, func(u unmerged) bool { return u.path == path })
}

// guardDriver returns a command that merges the paths of asText as git would, and others with driver, confined.
func (m *merger) guardDriver(driver string) string {
	var command strings.Builder
	for _, path := range m.asText {
		const asText = "if [ %%P = %s ]; then git merge-file -q --marker-size=%%L -L %s -L base -L %s %%A %%O %%B" +
			" || exit 1; exit; fi\n"
		fmt.Fprintf(&command, asText,
			quoteForDriver(path), quoteForDriver(MarkerLabel+m.ours.Name), quoteForDriver(MarkerLabel+m.theirs.Name))
	}
	return command.String() + confined(driver, m.worktree.DriverShell)
}

// driven is a file that a driver has merged. swapped is its result with the sides the other way round.
type driven struct{ base, ours, theirs, result, swapped []byte }

func (r *Repo) readDriven(u unmerged, merged, swapped ID) (file driven, err error) {
	for content, name := range map[*[]byte]string{
		&file.base:    string(u.base.ID),
		&file.ours:    string(u.ours.ID),
		&file.theirs:  string(u.theirs.ID),
		&file.result:  string(merged) + ":" + u.path,
		&file.swapped: string(swapped) + ":" + u.path,
	} {
		object, err := r.Read(name)
		if err != nil {
			return file, err
		}
		*content = object.Data
	}
	return file, nil
}

// discardsASide reports whether the result is empty or just one of the three versions, and lacks a side's change.
func (f driven) discardsASide() bool {
	isResult := func(version []byte) bool { return bytes.Equal(version, f.result) }
	if !slices.ContainsFunc([][]byte{nil, f.base, f.ours, f.theirs}, isResult) {
		return false
	}
	lacks := func(side []byte) bool { return !isResult(side) && !f.holdsChangeOf(side) }
	return lacks(f.ours) || lacks(f.theirs)
}

// holdsChangeOf reports whether the result gains each line that side gains, and loses each that it loses.
func (f driven) holdsChangeOf(side []byte) bool {
	ofSide := surplus(bytes.Lines(side), bytes.Lines(f.base))
	ofResult := surplus(bytes.Lines(f.result), bytes.Lines(f.base))
	for line, n := range ofSide {
		if n*ofResult[line] <= 0 {
			return false
		}
	}
	// A change of order alone cannot be found in this way.
	return len(ofSide) > 0
}

// favoursASide reports whether a word of the sides survives or not by which side comes first. Order,
// punctuation and words of the driver's own, such as a checksum, may differ in a true merge.
func (f driven) favoursASide() bool {
	differing := surplus(words(f.result), words(f.swapped))
	for word := range words(slices.Concat(f.ours, []byte("\n"), f.theirs)) {
		if differing[string(word)] != 0 {
			return true
		}
	}
	return false
}

func words(text []byte) iter.Seq[[]byte] {
	return bytes.FieldsFuncSeq(text, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

// surplus returns how many more times each item is in a than in b. It leaves out those that both have as often.
func surplus(a, b iter.Seq[[]byte]) map[string]int {
	counts := map[string]int{}
	for item := range a {
		counts[string(item)]++
	}
	for item := range b {
		counts[string(item)]--
	}
	maps.DeleteFunc(counts, func(_ string, n int) bool { return n == 0 })
	return counts
}
