#compdef phax
# Completions for phax. In ~/.zshrc, after compinit: eval "$(phax completions zsh)"
_phax() {
	local line files found=1
	local -a candidates
	for line in ${(f)"$(phax complete-word -- "${(@Q)words[2,CURRENT-1]}" "${(Q)PREFIX}" 2>/dev/null)"}; do
		if [[ $line == :files ]]; then
			files=1
		else
			candidates+=("${line/$'\t'/:}")
		fi
	done
	_describe phax candidates && found=0
	if [[ -n $files ]]; then
		compset -P '--[^=]#='
		_files && found=0
	fi
	return found
}

if [[ $funcstack[1] == _phax ]]; then
	_phax "$@"
else
	compdef _phax phax
fi
