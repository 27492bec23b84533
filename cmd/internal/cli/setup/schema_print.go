package setup

import (
	"strings"

	"phax.dev/phax/cmd/internal/cli"
	"phax.dev/phax/schemas"
)

type SchemaPrintCmd struct {
	Format string `arg:"" enum:"${schemas}" help:"The kind of file."`
}

func (c *SchemaPrintCmd) Run(env *cli.Env) error {
	schema, err := schemas.JSON.ReadFile(jsonSchemaPath(c.Format))
	if err == nil {
		_, err = env.Stdout.Write(schema)
	}
	return err
}

func jsonSchemaPath(format string) string { return "json/" + format + ".schema.json" }

// SchemaNames lists the formats that have a JSON Schema.
func SchemaNames() []string {
	entries, _ := schemas.JSON.ReadDir("json")
	var names []string
	for _, e := range entries {
		names = append(names, strings.TrimSuffix(e.Name(), ".schema.json"))
	}
	return names
}
