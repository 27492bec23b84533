package main

import (
	"strings"

	"phax.dev/phax/schemas"
)

type schemaPrintCmd struct {
	Format string `arg:"" enum:"${schemas}" help:"The kind of file."`
}

func (c *schemaPrintCmd) Run(a *app) error {
	schema, err := schemas.JSON.ReadFile(jsonSchemaPath(c.Format))
	if err == nil {
		_, err = a.stdout.Write(schema)
	}
	return err
}

func jsonSchemaPath(format string) string { return "json/" + format + ".schema.json" }

func jsonSchemaNames() []string {
	entries, _ := schemas.JSON.ReadDir("json")
	var names []string
	for _, e := range entries {
		names = append(names, strings.TrimSuffix(e.Name(), ".schema.json"))
	}
	return names
}
