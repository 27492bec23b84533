package trace

import (
	"fmt"

	"phax.dev/phax/cmd/internal/cli"
	"phax.dev/phax/cmd/internal/trace/library"
	"phax.dev/phax/cmd/internal/trace/show"
	"phax.dev/phax/cmd/internal/trace/viewer"
)

const listTime = "Jan 02 15:04"

func (c *Cmd) pick(env *cli.Env, lib library.Library, options library.Options) error {
	sessions := lib.Recent()
	if c.JSON {
		return cli.PrintJSON(env, sessions)
	}
	if len(sessions) == 0 {
		env.Notef("No session of Claude Code, Codex, Gemini or Vibe was found.")
		env.Notef("Next: phax trace FILE, or phax trace RUN [PHASE]")
		return nil
	}
	rows := [][]string{{"WHEN", "AGENT", "SIZE", "PROMPT", "PATH"}}
	for _, s := range sessions {
		size := show.Number((s.Size+999)/1000) + " kB"
		prompt := fmt.Sprintf("%.60s", s.Prompt)
		rows = append(rows, []string{s.Modified.Format(listTime), s.Format, size, prompt, s.Path})
	}
	if !c.interactive(env) {
		env.Printf("%s", show.Table(rows))
		return nil
	}
	open := func(row int) (show.Document, error) { return lib.File(sessions[row].Path, options) }
	list := viewer.List{Title: "Recent sessions", Rows: rows, Open: open}
	return viewer.Pick(env.Ctx, list, viewer.Options{Live: c.Live, Step: c.JumpTo})
}
