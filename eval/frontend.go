package eval

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"phax.dev/phax/eval/dag"
	"phax.dev/phax/eval/diag"
	"phax.dev/phax/eval/markdown"
	"phax.dev/phax/eval/source"
	"phax.dev/phax/eval/tree"
)

// read returns the data of a plan in any of its formats, and the files that it is made of.
func (p *Project) read(path string, tags []string, c *compiler) (*tree.Node, []string) {
	if markdown.Is(path) {
		c.aboutFiles = diag.Warning
		if len(tags) > 0 {
			c.found.Errorf(diag.Pos{File: path}, "-t sets a @tag, which a plan in Markdown cannot have")
		}
		return p.readMarkdown(path, c), []string{path}
	}
	data, files := source.Evaluate(p.Root, path, tags, &c.found)
	if data.Get("run").IsStruct() && data.Get("phases").IsList() {
		c.aboutFiles = diag.Warning
		return c.fromExtracted(data, files)
	}
	return data, files
}

func (p *Project) readMarkdown(path string, c *compiler) *tree.Node {
	text, ok := source.Read(path, &c.found)
	if !ok {
		return nil
	}
	data := markdown.Plan(path, text, &c.found)
	if data.Get("phases") != nil {
		return data
	}
	cache := p.extraction(text)
	if _, err := os.Stat(cache); err != nil {
		c.found.Errorf(data.Pos(), "no heading names a phase, as in ## phase-01 — Title; "+
			"add some, or have a model find them: phax extract-plan --plan-md %s",
			dag.Quote(diag.Short(path)))
		return nil
	}
	extracted, _ := p.read(cache, nil, c)
	if extracted == nil {
		return nil
	}
	// The lifecycle is the file's own, whatever the model made of it.
	for _, key := range []string{"status", "sourceSpec", "gateProfile"} {
		extracted.With(key, data.Get(key))
	}
	return extracted
}

// FreeForm reports whether path is Markdown in which only a model can find phases.
// If so, it returns the text, and the file in which Plan looks for the model's answer.
func (p *Project) FreeForm(path string) (text, cache string, ok bool) {
	var found diag.List
	if !markdown.Is(path) {
		return "", "", false
	}
	text, _ = source.Read(path, &found)
	data := markdown.Plan(path, text, &found)
	if data.Get("phases") != nil || data.Get("context") == nil || found.Failed() {
		return "", "", false
	}
	return text, p.extraction(text), true
}

// extraction is keyed without the front matter, so that approving a plan costs no second call.
func (p *Project) extraction(text string) string {
	body := strings.TrimSpace(text[markdown.ReadFront("", text, new(diag.List)).Body:])
	home := p.Config.Home
	if home == "" {
		home = Home(p.Root)
	}
	return filepath.Join(home, "extracted", fmt.Sprintf("%x.json", sha256.Sum256([]byte(body))))
}
