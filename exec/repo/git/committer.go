package git

// Committer returns the user's name and address, as git commit --signoff writes them.
func (r *Repo) Committer() (string, error) {
	user, err := r.identity()
	return user.committer.name, err
}
