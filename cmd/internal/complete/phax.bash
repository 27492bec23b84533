# Completions for phax. In ~/.bashrc: eval "$(phax completions bash)"
_phax() {
	local line words=("${COMP_WORDS[@]:1:COMP_CWORD}")
	# bash leaves the quoting in.
	words=("${words[@]//[\\\"\']/}")
	# Right after the = of --flag=, the word to complete is empty.
	[[ ${COMP_WORDS[COMP_CWORD]} == = ]] && words+=("")
	COMPREPLY=()
	while IFS= read -r line; do
		if [[ $line == :files ]]; then
			compopt -o filenames 2>/dev/null
			while IFS= read -r line; do COMPREPLY+=("$line"); done < <(compgen -f -- "$2")
		else
			COMPREPLY+=("${line%%$'\t'*}")
		fi
	done < <(phax complete-word -- "${words[@]}" 2>/dev/null)
}
complete -F _phax phax
