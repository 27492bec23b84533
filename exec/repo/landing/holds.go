package landing

import (
	"bytes"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"unicode"

	"phax.dev/phax/exec/repo/git"
)

// test says something of a commit and a change.
type test func(context.Context, *commit, change) (bool, error)

func (h *History) anyOf(ctx context.Context, c *commit, changes []change, passes test) (bool, error) {
	for _, each := range changes {
		if passed, err := passes(ctx, c, each); err != nil || passed {
			return passed, err
		}
	}
	return false, nil
}

// holds reports whether c makes a change, alone or among others. A part of it may have been there before.
func (h *History) holds(ctx context.Context, c *commit, sought change) (bool, error) {
	edited := func(part git.Change) bool { return c.edits[part.Path].Path != "" }
	if !slices.ContainsFunc(sought, edited) {
		return false, nil
	}
	for _, part := range sought {
		if held, err := h.holdsPart(ctx, c, part); err != nil || !held {
			return false, err
		}
	}
	return true, nil
}

func (h *History) holdsPart(ctx context.Context, c *commit, part git.Change) (bool, error) {
	edit, edited := c.edits[part.Path]
	onlyMode := part.Old == part.New
	switch {
	case onlyMode:
		return edited && edit.Before.Mode != edit.After.Mode, nil
	case !edited:
		there, err := h.repo.Read(string(c.ID) + ":" + part.Path)
		return there.ID == part.New, err
	case edit.After.ID == "" || part.New == "":
		return edit.After.ID == part.New, nil
	case edit.Before.ID == part.Old && edit.After.ID == part.New:
		return true, nil
	}
	return h.holdsLines(ctx, edit, part)
}

// holdsLines reports whether edit makes the change part, in a file that differs otherwise.
func (h *History) holdsLines(ctx context.Context, edit git.Edit, part git.Change) (bool, error) {
	made, madeErr := h.repo.Delta(edit.Before.ID, edit.After.ID)
	sought, soughtErr := h.repo.Delta(part.Old, part.New)
	if err := errors.Join(madeErr, soughtErr); err != nil || !made.Contains(sought) {
		return false, err
	}
	version := func(id git.ID) git.File {
		if id == "" {
			return git.File{}
		}
		return git.File{Mode: edit.After.Mode, ID: id}
	}
	// The lines may have gone to another place in the file, and then a merge adds them once more.
	merged, clean, err := h.repo.MergeFile(ctx, version(part.Old), edit.After, version(part.New))
	if err != nil || clean {
		return merged == edit.After, err
	}
	// A conflict says that they are in their place, among lines of others. But to rewrite a line is not to remove it.
	return addsText(sought) || len(sought) > 0 && maps.Equal(made, sought), nil
}

func addsText(delta git.Delta) bool {
	for line, count := range delta {
		if count > 0 && strings.ContainsFunc(line, unicode.IsLetter) {
			return true
		}
	}
	return false
}

// undoes reports whether c itself takes every part of a change back.
func (h *History) undoes(ctx context.Context, c *commit, landed change) (bool, error) {
	// To rename a new file is not to take it back, unless the change was a rename too.
	mayBeRename := slices.ContainsFunc(landed, isDeletion)
	reverse := make(change, len(landed))
	for i, part := range landed {
		edit, edited := c.edits[part.Path]
		if !edited || edit.Moved && !mayBeRename {
			return false, nil
		}
		reverse[i] = git.Change{Path: part.Path, Old: part.New, New: part.Old}
	}
	return h.holds(ctx, c, reverse)
}

func isDeletion(c git.Change) bool { return c.Action == git.Deleted }

// holdsElsewhere is holds for a change some of whose new files c has given other names.
func (h *History) holdsElsewhere(ctx context.Context, c *commit, sought change) (bool, error) {
	created := map[git.ID]string{}
	for _, edit := range c.Edits {
		if edit.Before.ID == "" {
			created[edit.After.ID] = edit.Path
		}
	}
	renamed := slices.Clone(sought)
	for i, part := range renamed {
		if path, found := created[part.New]; found && part.Action == git.Created && !h.isEmpty(part.New) {
			renamed[i].Path = path
		}
	}
	if slices.Equal(renamed, sought) {
		return false, nil
	}
	return h.holds(ctx, c, renamed)
}

// isEmpty reports whether a blob has nothing in it to tell it from another.
func (h *History) isEmpty(id git.ID) bool {
	blob, _ := h.repo.Read(string(id))
	return len(bytes.TrimSpace(blob.Data)) == 0
}
