package git

import (
	"os"
	"path"
	"path/filepath"
	"strings"
)

// checkoutVariable names the user's checkout to the shell in which git runs a driver.
const checkoutVariable = "PHAX_CHECKOUT"

// drivers returns settings that make the user's filters and merge drivers take any
// script of the repository from the user's checkout. git runs them unconfined, in
// the worktree, where that script may be an agent's.
func (r *Repo) drivers() (settings []string) {
	// A config that cannot be read fails the git command itself.
	config, _ := r.config()
	const checkout = `"$` + checkoutVariable + `"`
	for _, s := range config {
		section, _, _ := strings.Cut(s.Key, ".")
		value := s.Value
		switch variable := path.Ext(s.Key); {
		case value == "" || strings.HasPrefix(value, "git-lfs "):
			continue
		case section == "filter" && (variable == ".clean" || variable == ".smudge" || variable == ".process"):
			value = "cd " + checkout + " && export GIT_WORK_TREE=" + checkout + " || exit; " + value
		case section == "merge" && variable == ".driver":
			// A merge driver works on files in its folder, so only its scripts' paths can change.
			words := strings.Split(value, " ")
			for i, word := range words {
				if info, err := os.Stat(filepath.Join(r.Root, word)); err == nil && info.Mode().IsRegular() && filepath.IsLocal(word) {
					words[i] = checkout + "/" + word
				}
			}
			value = strings.Join(words, " ")
		default:
			continue
		}
		settings = append(settings, "-c", s.Key+"="+value)
	}
	return settings
}
