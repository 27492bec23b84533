package eval

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"phax.dev/phax/eval/dag"
	"phax.dev/phax/eval/tree"
)

// shellError names something in a command that only a shell can do.
type shellError string

func (e shellError) Error() string {
	return fmt.Sprintf("%s needs a shell, and phax runs commands without one", string(e))
}

// command reads a command, given as a list or as a string.
func (c *compiler) command(n *tree.Node) dag.Command {
	if !n.Valid() || slices.ContainsFunc(n.All(), func(arg *tree.Node) bool { return !arg.Valid() }) {
		return dag.Command{}
	}
	command, err := splitCommand(n.Text())
	script := n.Text()
	if n.IsList() {
		command, err = listCommand(n.Texts())
		script = strings.Join(n.Texts(), " ")
	}
	if err == nil {
		err = checkProgram(command)
	}
	if err != nil {
		d := c.found.Errorf(n.Pos(), "%v", err)
		if _, ok := errors.AsType[shellError](err); ok {
			d.Suggest(`["sh", "-c", ` + tree.Quote(script) + `]`)
		} else if errors.Is(err, errUnsplit) {
			d.Suggest(tree.Quote(script))
		}
	}
	return command
}

var errUnsplit = errors.New("each item of a list is one argument, so the first cannot be a whole command " +
	"(start a path that has spaces with ./)")

func listCommand(words []string) (dag.Command, error) {
	var command dag.Command
	for _, word := range words {
		name, _, assigns := strings.Cut(word, "=")
		switch {
		case word == "&&" || word == "||":
			return command, shellError(word)
		case command.Argv == nil && assigns && syntax.ValidName(name):
			command.Env = append(command.Env, word)
		case command.Argv == nil && strings.Contains(strings.Split(word, "/")[0], " "):
			return command, errUnsplit
		default:
			command.Argv = append(command.Argv, word)
		}
	}
	return command, nil
}

func checkProgram(command dag.Command) error {
	switch {
	case len(command.Argv) == 0 || command.Argv[0] == "":
		return errors.New("the command names no program")
	case strings.ContainsRune(command.String(), 0):
		return errors.New("a command cannot hold a NUL character")
	case slices.Contains([]string{"cd", "export", "source", ".", "set", "exit", "exec", "eval"}, command.Argv[0]):
		return shellError(command.Argv[0])
	case strings.HasPrefix(command.Argv[0], "~/"):
		return shellError("~")
	}
	return nil
}

// splitCommand splits text by shell quoting rules, and refuses all else that a shell does.
func splitCommand(text string) (dag.Command, error) {
	var command dag.Command
	if text == "" {
		return command, nil
	}
	// The parser drops a carriage return that comes before a newline, even in quotes, so it is given one to spare.
	text = strings.ReplaceAll(text, "\r\n", "\r\r\n")
	file, err := syntax.NewParser(syntax.Variant(syntax.LangPOSIX)).Parse(strings.NewReader(text), "")
	if parseErr, ok := errors.AsType[syntax.ParseError](err); ok {
		return command, fmt.Errorf("the command cannot be split into words: %s", parseErr.Text)
	} else if err != nil {
		return command, shellError("this syntax")
	}
	if len(file.Stmts) == 0 {
		return command, nil
	}
	call, err := simpleCall(file.Stmts)
	if err != nil {
		return command, err
	}
	for _, assign := range call.Assigns {
		value := ""
		if assign.Value != nil {
			value, err = unquote(assign.Value.Parts, false)
			if err != nil {
				return command, err
			}
		}
		command.Env = append(command.Env, assign.Name.Value+"="+value)
	}
	for _, word := range call.Args {
		arg, err := unquote(word.Parts, false)
		if err != nil {
			return command, err
		}
		command.Argv = append(command.Argv, arg)
	}
	return command, nil
}

func simpleCall(stmts []*syntax.Stmt) (*syntax.CallExpr, error) {
	stmt := stmts[0]
	switch {
	case stmt.Background:
		return nil, shellError("&")
	case len(stmts) > 1:
		return nil, shellError("a second command")
	case stmt.Negated:
		return nil, shellError("!")
	case len(stmt.Redirs) > 0:
		return nil, shellError(stmt.Redirs[0].Op.String())
	}
	switch cmd := stmt.Cmd.(type) {
	case *syntax.CallExpr:
		return cmd, nil
	case *syntax.BinaryCmd:
		return nil, shellError(cmd.Op.String())
	}
	return nil, shellError("a compound command")
}

// unquote returns the text of a word. The shell library's own would expand braces and tildes too.
func unquote(parts []syntax.WordPart, quoted bool) (string, error) {
	var b strings.Builder
	for _, part := range parts {
		switch part := part.(type) {
		case *syntax.Lit:
			for i, text := 0, part.Value; i < len(text); i++ {
				if text[i] == '\\' && i+1 < len(text) && (!quoted || strings.IndexByte("\"\\$`", text[i+1]) >= 0) {
					i++
				}
				b.WriteByte(text[i])
			}
		case *syntax.SglQuoted:
			b.WriteString(part.Value)
		case *syntax.DblQuoted:
			text, err := unquote(part.Parts, true)
			if err != nil {
				return "", err
			}
			b.WriteString(text)
		case *syntax.ParamExp:
			return "", shellError("a $variable")
		default:
			return "", shellError("$(…)")
		}
	}
	return b.String(), nil
}
