// An example that suits any repository. Edit it, or draft your own with: phax plan "goal"
name:    "example"
title:   "Describe the code, and test what matters most"
context: "Follow this repository's conventions. Keep the change small."

// These two need nothing, so they run at once.
phases: overview: {
	prompt: "Write docs/overview.md: one page on how the code is laid out and where to start reading."
	files: create: ["docs/overview.md"]
	commit: subject: "Add an overview of the code"
}
phases: test: {
	prompt: "Find one important function that no test covers, and test it. Change no other code."
	commit: subject: "Test an uncovered function"
}

// This one starts from both results, and is told what they did.
phases: guide: {
	needs: ["overview", "test"]
	prompt: "Add a section on testing to docs/overview.md, with the new test as its example."
	files: edit: ["docs/overview.md"]
	commit: subject: "Explain how to write a test"
}
