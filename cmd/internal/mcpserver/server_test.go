package mcpserver

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"phax.dev/phax/cmd/internal/trace/library"
	"phax.dev/phax/cmd/internal/trace/notes"
)

func TestToolsThroughAClient(t *testing.T) {
	const session = "../../../providers/transcript/testdata/fixtures/claude-forks.jsonl"
	key := "sk-ant-api03-" + strings.Repeat("Zq7w", 10)
	leaky := filepath.Join(t.TempDir(), "leaky")
	content := key + " " + strings.Repeat("é", maxText) + " end"
	err := os.WriteFile(leaky, []byte(`{"role":"user","content":"`+content+`"}`), 0o600)
	lib := library.Library{
		Notes: notes.Store(t.TempDir()),
		Repo:  func() (library.Repo, error) { return library.Repo{}, errors.New("no repository") },
	}
	doc, openErr := lib.File(session, library.Options{})
	if err := errors.Join(err, openErr, lib.Notes.Set(doc.Transcript, 8, "the turn")); err != nil {
		t.Fatal(err)
	}

	near, far := mcp.NewInMemoryTransports()
	_, err = New(lib, session, "test").Connect(t.Context(), far, nil)
	client, clientErr := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(t.Context(), near, nil)
	if err := errors.Join(err, clientErr); err != nil {
		t.Fatal(err)
	}
	defer func() { _ = client.Close() }()
	for tool, err := range client.Tools(t.Context(), nil) {
		if err != nil || !tool.Annotations.ReadOnlyHint {
			t.Errorf("%+v: %v", tool, err)
		}
	}

	type args struct {
		File   string `json:"file,omitempty"`
		Run    string `json:"run,omitempty"`
		Query  string `json:"query,omitempty"`
		From   int    `json:"from,omitempty"`
		Limit  int    `json:"limit,omitempty"`
		Number int    `json:"number,omitempty"`
		Offset int    `json:"offset,omitempty"`
	}
	for _, tc := range []struct {
		tool  string
		args  args
		want  string
		fails bool
	}{
		{"trace_summary", args{}, `"steps":17,"toolCalls":3,"toolResults":3,"toolErrors":1`, false},
		{"trace_summary", args{File: leaky}, `"tokens":{"input":null`, false},
		{"trace_steps", args{From: 3, Limit: 2}, `"total":15,"next":5`, false},
		{"trace_search", args{Query: "CHECKOUT.go"}, `"total":2`, false},
		{"trace_errors", args{}, `"call":"go test ./..."`, false},
		{"trace_notes", args{}, `"note":"the turn"`, false},
		{"trace_step", args{File: leaky, Number: 1}, `é","nextOffset":19999`, false},
		{"trace_step", args{File: leaky, Number: 1, Offset: 39999}, `é end"}`, false},
		{"trace_scan_pii", args{File: leaky}, `"text":"sk-ant-…"`, false},
		{"trace_step", args{Number: 99}, "has 17", true},
		{"trace_summary", args{File: "server.go"}, "not an agent transcript", true},
		{"trace_summary", args{File: "-"}, "not a regular file", true},
		{"trace_summary", args{Run: "absent"}, "no repository", true},
	} {
		result, err := client.CallTool(t.Context(), &mcp.CallToolParams{Name: tc.tool, Arguments: tc.args})
		if err != nil {
			t.Fatal(tc.tool, err)
		}
		got := result.Content[0].(*mcp.TextContent).Text
		if result.IsError != tc.fails || !strings.Contains(got, tc.want) || strings.Contains(got, key) {
			t.Errorf("%s %+v: %.400s", tc.tool, tc.args, got)
		}
	}
}
