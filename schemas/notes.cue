package schemas

// The notes that people wrote in phax trace, on the transcripts that start with one step:
// ~/.phax/notes/<fingerprint of that step>.json.
#Notes: {
	version!: 1
	notes!: [...{
		// The step's place in its file, from zero.
		step!: int & >=0
		// A digest of the step. The note shows only on a step that has it.
		fingerprint!: =~"^[0-9a-f]{24}$"
		text!:        string & !=""
	}]
}
