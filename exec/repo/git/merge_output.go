package git

import (
	"strconv"
	"strings"
)

// mergeOutput is what git merge-tree reports.
type mergeOutput struct {
	tree     ID
	clean    bool
	unmerged []unmerged
	// inRenamedFolder are the files and folders that git names in a conflict over a folder's new name.
	inRenamedFolder []string
}

// unmerged is a path that git could not settle. A version that does not exist has no ID.
type unmerged struct {
	path               string
	base, ours, theirs File
}

// parseMerge reads the output of merge-tree -z: the tree, the unmerged entries, an empty field, and the messages.
func parseMerge(out string) mergeOutput {
	head, messages, _ := strings.Cut(out, "\x00\x00")
	entries := fields(head)
	return mergeOutput{
		tree:            ID(entries[0]),
		unmerged:        parseUnmerged(entries[1:]),
		inRenamedFolder: pathsOfFolderConflicts(fields(messages)),
	}
}

// parseUnmerged reads entries of the form "MODE ID STAGE\tPATH", in which those of one path follow each other.
func parseUnmerged(entries []string) []unmerged {
	const baseStage, oursStage, theirsStage = "1", "2", "3"
	var paths []unmerged
	for _, entry := range entries {
		info, path, _ := strings.Cut(entry, "\t")
		if len(paths) == 0 || paths[len(paths)-1].path != path {
			paths = append(paths, unmerged{path: path})
		}
		u := &paths[len(paths)-1]
		parts := strings.Split(info, " ")
		file := File{Mode: parts[0], ID: ID(parts[1])}
		switch parts[2] {
		case baseStage:
			u.base = file
		case oursStage:
			u.ours = file
		case theirsStage:
			u.theirs = file
		}
	}
	return paths
}

// pathsOfFolderConflicts reads messages, each of which is a count, that many paths, a type and a sentence.
// Some conflicts over a folder's name show only here, with no unmerged entry.
func pathsOfFolderConflicts(messages []string) (paths []string) {
	for len(messages) > 0 {
		count, err := strconv.Atoi(messages[0])
		if err != nil || len(messages) < count+3 {
			break
		}
		kind := messages[count+1]
		if strings.HasPrefix(kind, "CONFLICT") && strings.Contains(kind, "directory rename") {
			paths = append(paths, messages[1:count+1]...)
		}
		messages = messages[count+3:]
	}
	return paths
}
