package outside

import (
	"path/filepath"
	"slices"
	"strings"
)

var (
	// launchers run the command that follows their own arguments. Some are words of the shell.
	launchers = []string{
		"env", "nice", "nohup", "time", "timeout", "xargs",
		"exec", "command", "if", "then", "elif", "else", "while", "until", "do", "!", "{",
	}
	shells = []string{"sh", "bash", "dash", "ksh", "zsh"}
	// interpreters run the script that their first operand names.
	interpreters = []string{"python", "python3", "node", "ruby", "perl", "php", "source", "."}
	// oneCommandALine turns a shell's script into lines of bare words.
	oneCommandALine = strings.NewReplacer(
		";", "\n", "|", "\n", "&", "\n", "(", "\n", ")", "\n", "`", "\n", `"`, "", `'`, "",
	)
)

// started returns the programs and scripts that a command line shows it will start. Other arguments
// are left out: one may name a file that the command writes, which would differ at each run.
func started(argv []string) []string {
	argv = withoutSettings(argv)
	if len(argv) == 0 {
		return nil
	}
	program, args := argv[0], argv[1:]
	names := []string{program}
	base := filepath.Base(program)
	inline := slices.IndexFunc(args, isInlineOption)
	switch {
	case slices.Contains(launchers, base):
		return append(names, started(args)...)
	case slices.Contains(shells, base) && inline >= 0 && inline+1 < len(args):
		for command := range strings.Lines(oneCommandALine.Replace(args[inline+1])) {
			names = append(names, started(strings.Fields(command))...)
		}
	case slices.Contains(shells, base) || slices.Contains(interpreters, base):
		if operands := withoutSettings(args); len(operands) > 0 && filepath.IsAbs(operands[0]) {
			names = append(names, operands[0])
		}
	}
	return names
}

// withoutSettings returns words from the first that is no setting.
func withoutSettings(words []string) []string {
	for len(words) > 0 && isSetting(words[0]) {
		words = words[1:]
	}
	return words
}

// isSetting reports whether word is an option, a VAR=x word, or a number such as a duration.
func isSetting(word string) bool {
	number := strings.TrimRight(word, "smhd")
	isNumber := strings.ContainsAny(number, "0123456789") && strings.Trim(number, "0123456789.") == ""
	return isNumber || strings.HasPrefix(word, "-") || strings.Contains(word, "=")
}

// isInlineOption reports whether arg has a shell run the next argument, as -c and -ec do.
func isInlineOption(arg string) bool {
	return strings.HasPrefix(arg, "-") && !strings.HasPrefix(arg, "--") && strings.Contains(arg, "c")
}
