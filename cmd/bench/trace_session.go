package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// The lines of a Claude Code session. As in a real one, each block of a reply
// repeats its usage, and each tool's output is there twice.
const (
	sessionLine = `{"parentUuid":%q,"isSidechain":false,"userType":"external","cwd":"/work/shop","sessionId":%q,` +
		`"version":"2.1.358","gitBranch":"main",%s,"uuid":%q,"timestamp":%q}` + "\n"
	replyFields = `"message":{"id":"msg_%s","type":"message","role":"assistant","model":"claude-sonnet-4-6",` +
		`"content":[%s],"stop_reason":null,` +
		`"usage":{"input_tokens":10,"cache_creation_input_tokens":200,"cache_read_input_tokens":30000,` +
		`"output_tokens":%d,"service_tier":"standard"}},` +
		`"requestId":"req_%[1]s","type":"assistant"`
	resultFields = `"type":"user","message":{"role":"user",` +
		`"content":[{"tool_use_id":"toolu_%s","type":"tool_result","content":%s,"is_error":%t}]},` +
		`"toolUseResult":{"stdout":%[2]s}`
	textBlock = `{"type":"text","text":"Let me look at the next file, to see who calls it."}`
	callBlock = `{"type":"tool_use","id":"toolu_%s","name":%q,"input":{"file_path":"/work/shop/cart.go"}}`

	sourceCode = `// Total adds up what the cart holds, in cents, and refuses a price below zero.
func (c *Cart) Total(ctx context.Context) (int64, error) {
	var sum int64
	for _, item := range c.Items {
		if item.Price < 0 {
			return 0, fmt.Errorf("item %s: bad price", item.ID)
		}
		sum += item.Price * item.Count
	}
	return sum, ctx.Err()
}

`
	meanOutput = 2000
)

// writeSession writes a session of about size bytes, and returns its output tokens.
func writeSession(path string, seed, size int) (tokens int64) {
	check(os.MkdirAll(filepath.Dir(path), 0o755))
	file := must(os.Create(path))
	out := bufio.NewWriter(file)
	random := rand.New(rand.NewPCG(uint64(seed), 0))
	uuid := func() string {
		return fmt.Sprintf("%08x-0000-4000-8000-%012x", random.Uint32(), random.Uint64()>>16)
	}
	session := uuid()
	parent := ""
	now := time.Date(2026, 3, 1, 0, 0, 0, 0, time.UTC)
	write := func(fields string) {
		id := uuid()
		size -= must(fmt.Fprintf(out, sessionLine, parent, session, fields, id, now.Format("2006-01-02T15:04:05.000Z")))
		parent = id
		now = now.Add(time.Second)
	}
	write(`"type":"user","message":{"role":"user","content":"Fix the cart."}`)
	for size > 0 {
		id := fmt.Sprintf("%016x%08x", random.Uint64(), random.Uint32())
		used := 20 + random.Int64N(400)
		call := fmt.Sprintf(callBlock, id, []string{"Read", "Edit", "Grep"}[random.IntN(3)])
		length := int(random.ExpFloat64() * meanOutput)
		result := must(json.Marshal(strings.Repeat(sourceCode, length/len(sourceCode)+1)[:length]))
		write(fmt.Sprintf(replyFields, id, textBlock, used))
		write(fmt.Sprintf(replyFields, id, call, used))
		write(fmt.Sprintf(resultFields, id, result, random.IntN(30) == 0))
		tokens += used
	}
	check(out.Flush())
	check(file.Close())
	return tokens
}
