package setup

import (
	"fmt"
	"strings"

	"phax.dev/phax/cmd/internal/cli"
	"phax.dev/phax/eval"
	"phax.dev/phax/eval/dag"
)

type ConfigCmd struct {
	Jobs     int    `placeholder:"N" help:"Show the result with this flag of run."`
	Security string `placeholder:"PROFILE" help:"Show the result with this flag of run."`
	JSON     bool   `help:"Print the result as JSON."`
}

func (ConfigCmd) Help() string {
	return "The layers are, later winning: built-in, phax.cue, ~/.phax/config.cue, phax.local.cue, flags."
}

type configReport struct {
	// Config is what a run is given; Settings are the fields as a file would hold them.
	Config   dag.Config     `json:"config"`
	Settings []eval.Setting `json:"settings"`
}

func (c *ConfigCmd) Run(env *cli.Env) error {
	p, err := env.Project(eval.Overrides{Jobs: c.Jobs, Security: c.Security})
	if err != nil {
		return err
	}
	settings := p.Settings()
	if c.JSON {
		return cli.PrintJSON(env, configReport{p.Config, settings})
	}
	for len(settings) > 0 {
		// The items of a list that are from one line share a line here too.
		first := settings[0]
		var values []string
		for len(settings) > 0 && settings[0].Key == first.Key && origin(settings[0]) == origin(first) {
			values = append(values, string(settings[0].Value))
			settings = settings[1:]
		}
		value := strings.Join(values, ", ")
		if first.Item {
			value = "[" + value + "]"
		}
		env.Printf("%-47s // %s\n", first.Key+": "+value, origin(first))
	}
	return nil
}

func origin(s eval.Setting) string {
	if s.From.Line == 0 {
		return s.From.File
	}
	return fmt.Sprintf("%s:%d", s.From.File, s.From.Line)
}
