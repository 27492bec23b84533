package remote

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"sync"

	"github.com/sourcegraph/conc"

	"phax.dev/phax/exec/fault"
)

// The pipe carries the calls of a Queue as lines of JSON, so that phax itself links no client.

type verb string

const (
	verbCheck  verb = "check"
	verbStart  verb = "start"
	verbFollow verb = "follow"
	verbCancel verb = "cancel"
)

type request struct {
	Call   int    `json:"call"`
	Verb   verb   `json:"verb"`
	Ticket Ticket `json:"ticket"`
}

// reply ends its call, unless it has Progress.
type reply struct {
	Call     int          `json:"call"`
	Progress *Progress    `json:"progress,omitempty"`
	Failure  *fault.Error `json:"failure,omitempty"`
	Error    *fault.Error `json:"error,omitempty"`
}

// Serve answers the calls on in from q, until in ends.
func Serve(ctx context.Context, q Queue, in io.Reader, out io.Writer) error {
	var calls conc.WaitGroup
	defer calls.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	var mu sync.Mutex
	send := func(r reply) {
		mu.Lock()
		defer mu.Unlock()
		_ = json.NewEncoder(out).Encode(r) // if phax is gone, in ends too
	}
	for requests := json.NewDecoder(in); ; {
		var req request
		if err := requests.Decode(&req); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		calls.Go(func() {
			failure, err := answer(ctx, q, req, func(p Progress) { send(reply{Call: req.Call, Progress: &p}) })
			last := reply{Call: req.Call, Failure: failure}
			if err != nil {
				last.Error = fault.From(err)
			}
			send(last)
		})
	}
}

func answer(ctx context.Context, q Queue, req request, onProgress func(Progress)) (*fault.Error, error) {
	if err := CheckFormat(Program, Format, req.Ticket.Format); err != nil {
		return nil, err
	}
	switch req.Verb {
	case verbCheck:
		return nil, q.Check(ctx)
	case verbStart:
		return nil, q.Start(ctx, req.Ticket)
	case verbFollow:
		return q.Follow(ctx, req.Ticket.ID, onProgress)
	case verbCancel:
		return nil, q.Cancel(ctx, req.Ticket.ID)
	}
	return nil, fault.New(fault.Other, "%s does not know the request %q", Program, req.Verb)
}

// pipe is the Queue at the other end of Serve.
type pipe struct {
	writing sync.Mutex
	out     io.Writer

	mu    sync.Mutex
	last  int
	calls map[int]chan reply

	// closed ends, with the reason as its cause, when the other end has gone.
	closed context.Context
}

// newPipe reads replies until in ends, and then fails every call with the error that cause returns.
func newPipe(in io.Reader, out io.Writer, cause func() error) *pipe {
	closed, end := context.WithCancelCause(context.Background())
	p := &pipe{out: out, calls: map[int]chan reply{}, closed: closed}
	go func() {
		for replies := json.NewDecoder(in); ; {
			var r reply
			if replies.Decode(&r) != nil {
				end(cause())
				return
			}
			p.deliver(r)
		}
	}()
	return p
}

// deliver replaces progress that has not been read, so that a slow call holds up no other.
func (p *pipe) deliver(r reply) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if call := p.calls[r.Call]; call != nil {
		select {
		case <-call:
		default:
		}
		call <- r
	}
}

func (p *pipe) call(ctx context.Context, v verb, t Ticket, onProgress func(Progress)) (*fault.Error, error) {
	replies := make(chan reply, 1)
	p.mu.Lock()
	p.last++
	n := p.last
	p.calls[n] = replies
	p.mu.Unlock()
	defer func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		delete(p.calls, n)
	}()

	t.Format = Format
	p.writing.Lock()
	// If the other end has gone, the reading side says why.
	_ = json.NewEncoder(p.out).Encode(request{Call: n, Verb: v, Ticket: t})
	p.writing.Unlock()
	for {
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-p.closed.Done():
			return nil, context.Cause(p.closed)
		case r := <-replies:
			switch {
			case r.Error != nil:
				return nil, r.Error
			case r.Progress == nil:
				return r.Failure, nil
			case onProgress != nil:
				onProgress(*r.Progress)
			}
		}
	}
}

func (p *pipe) Check(ctx context.Context) error {
	_, err := p.call(ctx, verbCheck, Ticket{}, nil)
	return err
}

func (p *pipe) Start(ctx context.Context, t Ticket) error {
	_, err := p.call(ctx, verbStart, t, nil)
	return err
}

func (p *pipe) Follow(ctx context.Context, id string, onProgress func(Progress)) (*fault.Error, error) {
	return p.call(ctx, verbFollow, Ticket{ID: id}, onProgress)
}

func (p *pipe) Cancel(ctx context.Context, id string) error {
	_, err := p.call(ctx, verbCancel, Ticket{ID: id}, nil)
	return err
}
