# Completions for phax. In ~/.config/fish/config.fish: phax completions fish | source
function __phax_candidates
    set -l words (commandline -opc)
    set -l last (commandline -ct)
    set -e words[1]
    phax complete-word -- $words "$last" 2>/dev/null
end

complete -c phax -e
complete -c phax -f -a '(__phax_candidates | string match -v -- :files)'
complete -c phax -F -n 'contains -- :files (__phax_candidates)'
