// Package contract reads the command line's kong model, for errors, completion and the generated reference.
package contract

import (
	"cmp"
	"slices"
	"strings"

	"github.com/alecthomas/kong"
)

// Commands returns the subcommands of n that help shows.
func Commands(n *kong.Node) []*kong.Node {
	return slices.DeleteFunc(slices.Clone(n.Children), func(c *kong.Node) bool { return c.Hidden })
}

// Path returns the words that select a command, without the aliases that kong adds.
func Path(n *kong.Node) string {
	if n.Parent == nil {
		return n.Name
	}
	return Path(n.Parent) + " " + n.Name
}

// Placeholder names the value of an argument or a flag, in capitals. It is "" for a flag that takes none.
func Placeholder(v *kong.Value) string {
	switch {
	case v.Flag == nil:
		return strings.ToUpper(v.Name)
	case v.IsBool() || v.IsCounter():
		return ""
	}
	return cmp.Or(v.Flag.PlaceHolder, strings.ToUpper(v.Name))
}

// Choices returns the values that v is limited to, if it is.
func Choices(v *kong.Value) []string {
	return slices.DeleteFunc(v.EnumSlice(), func(choice string) bool { return choice == "" })
}

// Negation returns the flag that turns f off, or "".
func Negation(f *kong.Flag) string {
	switch f.Tag.Negatable {
	case "":
		return ""
	case "_": // kong's mark for the usual name
		return "--no-" + f.Name
	}
	return "--" + f.Tag.Negatable
}
