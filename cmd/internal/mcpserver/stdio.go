package mcpserver

import (
	"context"
	"strings"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// Stdio is the SDK's transport, but it answers what it has read before it stops at the
// end of its input. Without that, requests piped in from a script get no reply.
type Stdio struct{}

// Connect implements mcp.Transport.
func (Stdio) Connect(ctx context.Context) (mcp.Connection, error) {
	conn, err := new(mcp.StdioTransport).Connect(ctx)
	return &patient{Connection: conn}, err
}

const lastAnswers = 10 * time.Second

type patient struct {
	mcp.Connection
	// owed maps the id of each unanswered request to a channel that its answer closes.
	owed sync.Map
}

func (p *patient) Read(ctx context.Context) (jsonrpc.Message, error) {
	message, err := p.Connection.Read(ctx)
	request, ok := message.(*jsonrpc.Request)
	// A subscription is answered only when it ends.
	if ok && request.IsCall() && !strings.HasPrefix(request.Method, "subscriptions/") {
		p.owed.LoadOrStore(request.ID, make(chan struct{}))
	}
	if err != nil {
		ctx, cancel := context.WithTimeout(ctx, lastAnswers)
		defer cancel()
		for _, answered := range p.owed.Range {
			select {
			case <-answered.(chan struct{}):
			case <-ctx.Done():
			}
		}
	}
	return message, err
}

func (p *patient) Write(ctx context.Context, message jsonrpc.Message) error {
	err := p.Connection.Write(ctx, message)
	if response, ok := message.(*jsonrpc.Response); ok {
		if answered, owed := p.owed.LoadAndDelete(response.ID); owed {
			close(answered.(chan struct{}))
		}
	}
	return err
}
