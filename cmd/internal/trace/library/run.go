package library

import (
	"cmp"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"phax.dev/phax/cmd/internal/trace/show"
	"phax.dev/phax/exec/dialog"
	"phax.dev/phax/exec/fault"
	"phax.dev/phax/exec/repo/git"
	"phax.dev/phax/exec/repo/record"
	"phax.dev/phax/exec/run/state"
	"phax.dev/phax/exec/run/store"
	"phax.dev/phax/providers/transcript"
)

// Repo is a repository with its runs.
type Repo struct {
	Git   *git.Repo
	Store store.Store
}

// HasRun reports whether there is a repository with such a run.
func (l Library) HasRun(name string) bool {
	repo, err := l.Repo()
	return err == nil && repo.Store.Has(name)
}

// Run opens the agent calls of a run in the plan's order, or those of one phase.
func (l Library) Run(name, phase string, options Options) (show.Document, error) {
	repo, err := l.Repo()
	if err != nil {
		return show.Document{}, fault.New(fault.Invalid, "%s is no file, and no run either: %v", name, err).
			Then("phax trace")
	}
	found := runCalls{repo, name, phase, map[string][]transcript.Source{}}
	doc, err := l.open(strings.TrimSpace(name+" "+phase), found.list, options)
	if err == nil && doc.Len() == 0 && !options.Live {
		err = fault.New(fault.Invalid, "%s has no transcript, since no agent was called", doc.Title).
			Then("phax status %s", name)
	}
	return doc, err
}

type runCalls struct {
	repo        Repo
	name, phase string
	// recorded keeps what was read from each record, which never changes.
	recorded map[string][]transcript.Source
}

func (r runCalls) list() ([]transcript.Source, error) {
	run, err := r.repo.Store.Read(r.name)
	if err != nil {
		return nil, err
	}
	nodes := run.Nodes
	if r.phase != "" {
		node, err := store.FindNode(run, r.phase)
		if err != nil {
			return nil, err
		}
		nodes = []state.Node{*node}
	}
	var all []transcript.Source
	for _, node := range nodes {
		sources := r.local(node.ID)
		model := node.Model
		if result := node.Result; result != nil && result.Record != "" {
			earlier, read := r.recorded[result.Record]
			if !read {
				earlier, err = r.elsewhere(result.Record, sources)
				if err != nil {
					return nil, err
				}
				r.recorded[result.Record] = earlier
			}
			sources = slices.Concat(earlier, sources)
			model = cmp.Or(model, result.Model)
		}
		for _, source := range sources {
			source.Name = node.ID + " · " + source.Name
			source.Model = model
			all = append(all, source)
		}
	}
	return all, nil
}

// calls returns the names of the calls, such as 001-work, that have a prompt among the files.
func calls(files []string) []string {
	var names []string
	for _, file := range files {
		if name, ok := strings.CutSuffix(file, dialog.PromptSuffix); ok {
			names = append(names, name)
		}
	}
	slices.SortFunc(names, func(a, b string) int {
		return cmp.Or(strings.Index(a, "-")-strings.Index(b, "-"), strings.Compare(a, b))
	})
	return names
}

// local lists the prompts and transcripts in a node's folder.
func (r runCalls) local(node string) (sources []transcript.Source) {
	dir := r.repo.Store.NodeDir(r.name, node)
	files, _ := fs.Glob(os.DirFS(dir), "*")
	for _, call := range calls(files) {
		for _, name := range []string{call + dialog.PromptSuffix, call + dialog.TranscriptSuffix} {
			if slices.Contains(files, name) {
				sources = append(sources, transcript.Source{
					Name:   name,
					Path:   filepath.Join(dir, name),
					Prompt: name == call+dialog.PromptSuffix,
				})
			}
		}
	}
	return sources
}

// elsewhere lists a record's calls that the folder lacks. The record and the folder
// may give one call different numbers, so calls are compared by their prompts.
func (r runCalls) elsewhere(id string, local []transcript.Source) (sources []transcript.Source, err error) {
	rec, err := record.Load(r.repo.Git, id)
	if rec == nil {
		return nil, err
	}
	asked := map[string]bool{}
	blobs := map[string]string{}
	for _, source := range local {
		if source.Prompt {
			prompt, _ := os.ReadFile(source.Path)
			asked[string(prompt)] = true
		}
	}
	for _, file := range rec.Files {
		blobs[file.Path] = string(file.ID)
	}
	for _, call := range calls(slices.Collect(maps.Keys(blobs))) {
		prompt, err := r.repo.Git.Read(blobs[call+dialog.PromptSuffix])
		if err != nil {
			return nil, err
		} else if asked[string(prompt.Data)] {
			continue
		}
		reply := transcript.Source{
			Name:   "record · " + call + dialog.TranscriptSuffix,
			Notice: "This call was made in another run, and its record keeps no transcript.",
		}
		if id := blobs[call+dialog.TranscriptSuffix]; id != "" {
			blob, err := r.repo.Git.Read(id)
			if err != nil {
				return nil, err
			}
			reply.Notice = ""
			reply.Data = blob.Data
		}
		question := transcript.Source{Name: "record · " + call + dialog.PromptSuffix, Data: prompt.Data, Prompt: true}
		sources = append(sources, question, reply)
	}
	return sources, nil
}
