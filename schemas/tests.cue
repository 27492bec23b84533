package schemas

// A fix's change of a test.
#TestEdit: {
	path!: string
}
