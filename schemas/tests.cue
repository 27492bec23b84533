package schemas

// A fix's change of a test, or of test settings, without which the gates fail.
#TestEdit: {
	path!: string
	// A digest of the changed lines. An approval is for that key.
	key!: =~"^\\S+$"
	// Bounded and masked.
	diff?: string
	// Only records have the rest. The file as the fix left it, unless it deleted it.
	blob?: #ObjectID
	// The edit is part of the phase's first change.
	first?: bool
	// This record's change lacks the edit, as when the work has landed.
	absent?: bool
}
