package inspect

import (
	"io"
	"path/filepath"
	"time"

	"phax.dev/phax/cmd/internal/bundle"
	"phax.dev/phax/cmd/internal/cli"
	"phax.dev/phax/cmd/internal/trace/show"
	"phax.dev/phax/eval"
)

// bug writes the bundle. What is broken, a config or a journal, goes into it and does not stop it.
func (c *ReportCmd) bug(env *cli.Env) error {
	e, err := env.Engine()
	if err == nil {
		defer e.Close()
		if c.Name != "" {
			err = e.Store.Check(c.Name)
		}
	}
	if err != nil && c.Name != "" {
		return err
	}
	request := bundle.Request{Version: env.Version, Engine: e, Run: c.Name, Conversations: c.Conversations}
	contents, err := bundle.Gather(env.Ctx, request)
	if err != nil {
		return err
	}
	var files []string
	fallback := filepath.Join(eval.UserDir(), "bugs", "phax-bug-"+time.Now().Format("20060102-150405")+".tar.gz")
	path, err := c.save(env, fallback, func(w io.Writer) (err error) {
		files, err = contents.Write(env.Ctx, w)
		return err
	})
	if err != nil {
		return err
	}
	env.Notef("The bundle holds %s, and nothing was sent. Known secrets are masked, but read it before you share it.",
		show.Count(len(files), "file"))
	if c.Name == "" {
		env.Notef("To add a run's journal and logs: phax report --bug RUN")
	}
	return c.announce(env, writtenReport{path, files})
}
