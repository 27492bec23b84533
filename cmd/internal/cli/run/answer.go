package run

import (
	"strings"

	"phax.dev/phax/cmd/internal/cli"
	"phax.dev/phax/exec/action/steer"
	"phax.dev/phax/exec/fault"
)

type AnswerCmd struct {
	Name  string   `arg:"" name:"run" help:"The run."`
	Phase string   `arg:"" help:"The phase whose agent asked, or one that failed its gates."`
	Text  []string `arg:"" passthrough:"all" help:"The answer, which goes into the same agent session."`
}

func (c *AnswerCmd) Run(env *cli.Env) error {
	text := strings.TrimSpace(strings.TrimPrefix(strings.Join(c.Text, " "), "-- "))
	if text == "" {
		return fault.New(fault.Invalid, "the answer is empty")
	}
	return tell(env, c.Name, c.Phase, steer.Answer(text))
}
