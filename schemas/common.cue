// Two attributes guide phax: @want says in words what a value must be, for error
// messages, and @merge(add) marks a list that adds up across configuration layers.
package schemas

// A name becomes part of a git ref and of a folder's name.
#Name: =~"^[A-Za-z0-9][A-Za-z0-9._-]{0,99}$" & !~"\\.\\.|\\.$|\\.lock$" @want("a name of up to 100 letters, digits and . _ - that starts with a letter or digit and is valid in a git ref")

#Text: =~"\\S" @want("text that is not blank")

// A path or glob, relative to the root of the repository.
#Path: =~"\\S" @want("a path")

#Duration: =~"^([0-9]{1,5}(\\.[0-9]{1,3})?(ms|s|m|h)){1,4}$" & =~"[1-9]" @want("a duration above zero, such as \"90s\", \"10m\" or \"1h30m\"")

// A model's id, or a family alias such as "sonnet".
#Model: =~"^[A-Za-z0-9]\\S*$" @want("a model id or a family alias such as \"sonnet\"")

#Effort: "none" | "off" | "low" | "medium" | "high" | "xhigh" | "max" | "ultra" | "ultracode"

// A list of arguments, or a string that is split by shell quoting rules. No shell runs it.
#Command: string | [...string] @want("a command, as a string or a list of arguments")

// A command that must pass.
#Gate: {
	command!: #Command
	timeout:  *"30m" | #Duration
	// What the gate verifies.
	surface: *"local" | "structural" | "product"
	// A terminal gate runs on the result only.
	firing: *"every-phase" | "terminal"
	// With "diagnostics", JSON findings on stdout replace the log in a fix prompt.
	output: *"log" | "diagnostics"
	// It is skipped for a node whose change touches none of these. The result always gets it.
	inputs?: [...#Path]
}

#FixAttempts: int & >=0 & <=100 @want("a whole number from 0 to 100")
