package mcpserver

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"unicode/utf8"

	"phax.dev/phax/cmd/internal/trace/library"
	"phax.dev/phax/cmd/internal/trace/show"
	"phax.dev/phax/providers/transcript"
)

// The bounds keep an answer small enough for a model's context.
const (
	defaultLimit, maxLimit = 50, 200
	maxText                = 20_000
)

type sessionList struct {
	Sessions []transcript.Session `json:"sessions"`
}

func (s *server) listSessions(context.Context, struct{}) (sessionList, error) {
	return sessionList{s.Recent()}, nil
}

func (s *server) summary(_ context.Context, in Target) (transcript.Summary, error) {
	doc, err := s.open(in, library.Options{})
	if err != nil {
		return transcript.Summary{}, err
	}
	return doc.Summary(doc.Price), nil
}

// Page asks for a part of a list of steps.
type Page struct {
	Target
	From  int `json:"from,omitempty" jsonschema:"the number of the first step to consider"`
	Limit int `json:"limit,omitempty" jsonschema:"how many to give at most; 50 if left out, and never over 200"`
}

func (p Page) limit() int { return min(cmp.Or(max(p.Limit, 0), defaultLimit), maxLimit) }

type stepList struct {
	Steps []brief `json:"steps"`
	// Total counts the steps that match, given or not.
	Total int `json:"total"`
	// Next is the "from" of the next page.
	Next int `json:"next,omitempty"`
}

// brief is a step whose text is cut to one line.
type brief struct {
	show.Numbered
	// Call is the call that a result answers.
	Call string `json:"call,omitempty"`
}

type test func(doc show.Document, notes map[int]string, i int) (bool, error)

// list gives the first steps that pass keep, or the last if latest is set.
func (s *server) list(ctx context.Context, in Page, latest bool, keep test) (stepList, error) {
	list := stepList{Steps: []brief{}}
	doc, err := s.open(in.Target, library.Options{Slice: transcript.Slice{From: max(in.From-1, 0)}})
	if err != nil {
		return list, err
	}
	notes, err := doc.MaskedNotes()
	var hits []int
	for i := range doc.Heads() {
		hit, keepErr := keep(doc, notes, i)
		if err := cmp.Or(err, keepErr, ctx.Err()); err != nil {
			return list, err
		}
		if hit {
			hits = append(hits, i)
		}
	}
	list.Total = len(hits)
	if latest {
		hits = hits[max(len(hits)-in.limit(), 0):]
	} else if len(hits) > in.limit() {
		list.Next = hits[in.limit()] + 1
		hits = hits[:in.limit()]
	}
	for _, i := range hits {
		step, stepErr := doc.Step(i)
		step.Text = step.Summary()
		step.CallID = ""
		b := brief{Numbered: doc.Number(i, step, notes[i])}
		if pair := doc.Pair(i); step.Error && pair >= 0 {
			call, _ := doc.Step(pair)
			b.Call = call.Summary()
		}
		list.Steps = append(list.Steps, b)
		err = cmp.Or(err, stepErr)
	}
	return list, err
}

func (s *server) steps(ctx context.Context, in Page) (stepList, error) {
	return s.list(ctx, in, false, func(show.Document, map[int]string, int) (bool, error) { return true, nil })
}

func (s *server) errors(ctx context.Context, in Page) (stepList, error) {
	failed := func(doc show.Document, _ map[int]string, i int) (bool, error) { return doc.Head(i).Error, nil }
	return s.list(ctx, in, true, failed)
}

func (s *server) notes(ctx context.Context, in Page) (stepList, error) {
	noted := func(_ show.Document, notes map[int]string, i int) (bool, error) { return notes[i] != "", nil }
	return s.list(ctx, in, false, noted)
}

type searchInput struct {
	Page
	Query string `json:"query" jsonschema:"the text to find, or is:error, is:fork, is:user, is:assistant, is:tool_call and so on"`
}

func (s *server) search(ctx context.Context, in searchInput) (stepList, error) {
	if in.Query == "" {
		return stepList{}, errors.New("the query is empty")
	}
	return s.list(ctx, in.Page, false, func(doc show.Document, _ map[int]string, i int) (bool, error) {
		return show.Query(in.Query).Matches(doc.Transcript, i)
	})
}

type stepInput struct {
	Target
	Number int `json:"number" jsonschema:"the step's number"`
	Offset int `json:"offset,omitempty" jsonschema:"where in a long text to go on: the nextOffset of the last answer"`
}

type stepText struct {
	show.Numbered
	NextOffset int `json:"nextOffset,omitempty"`
}

func (s *server) step(_ context.Context, in stepInput) (out stepText, err error) {
	doc, err := s.open(in.Target, library.Options{})
	if err != nil {
		return out, err
	}
	if in.Number < 1 || in.Number > doc.Len() {
		return out, fmt.Errorf("there is no step %d; the transcript has %d", in.Number, doc.Len())
	}
	step, err := doc.Step(in.Number - 1)
	notes, notesErr := doc.MaskedNotes()
	from := min(max(in.Offset, 0), len(step.Text))
	step.Text = step.Text[from:]
	if len(step.Text) > maxText {
		end := maxText
		for !utf8.RuneStart(step.Text[end]) {
			end--
		}
		step.Text = step.Text[:end]
		out.NextOffset = from + end
	}
	out.Numbered = doc.Number(in.Number-1, step, notes[in.Number-1])
	return out, cmp.Or(err, notesErr)
}

type findingList struct {
	Findings []show.Finding `json:"findings"`
	Total    int            `json:"total"`
}

func (s *server) scanPII(ctx context.Context, in Page) (findingList, error) {
	doc, err := s.open(in.Target, library.Options{KeepSecrets: true, Slice: transcript.Slice{From: max(in.From-1, 0)}})
	if err != nil {
		return findingList{}, err
	}
	findings, err := show.ScanPII(ctx, doc.Transcript)
	return findingList{findings[:min(len(findings), in.limit())], len(findings)}, err
}
