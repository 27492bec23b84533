package setup

import (
	"encoding/json"
	"fmt"
	"strings"

	"phax.dev/phax/cmd/internal/cli"
	"phax.dev/phax/eval"
	"phax.dev/phax/eval/dag"
	"phax.dev/phax/exec/host/secret"
	"phax.dev/phax/exec/work"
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
	masker := maskerOf(p.Config, settings)
	if c.JSON {
		text, err := json.Marshal(configReport{p.Config, settings})
		if err != nil {
			return err
		}
		var masked configReport
		if err := json.Unmarshal([]byte(masker.String(string(text))), &masked); err != nil {
			return err
		}
		return cli.PrintJSON(env, masked)
	}
	for len(settings) > 0 {
		// The items of a list that are from one line share a line here too.
		first := settings[0]
		var values []string
		for len(settings) > 0 && settings[0].Key == first.Key && origin(settings[0]) == origin(first) {
			values = append(values, masker.String(string(settings[0].Value)))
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

// maskerOf knows the VAR=x secrets of a config. Gates are not in it, and are read from the text of their settings.
func maskerOf(config dag.Config, settings []eval.Setting) *secret.Masker {
	words := work.Assignments(dag.Plan{}, config)
	for _, s := range settings {
		unquoted := strings.ReplaceAll(string(s.Value), "'", "")
		for word := range strings.FieldsFuncSeq(unquoted, func(r rune) bool { return r == ' ' || r == '"' }) {
			if strings.Contains(word, "=") && !strings.Contains(word, `\`) {
				words = append(words, word)
			}
		}
	}
	return secret.OfAssignments(words)
}

func origin(s eval.Setting) string {
	if s.From.Line == 0 {
		return s.From.File
	}
	return fmt.Sprintf("%s:%d", s.From.File, s.From.Line)
}
