package git

import (
	"fmt"
	"strings"
	"time"
)

// CommitTime returns when the commit that rev names was made, if it can be read.
func (r *Repo) CommitTime(rev string) (time.Time, bool) {
	obj, _ := r.Read(rev)
	_, committer, _ := strings.Cut(string(obj.Data), "\ncommitter ")
	_, when, _ := strings.Cut(committer, "> ")
	var seconds int64
	_, err := fmt.Sscan(when, &seconds)
	return time.Unix(seconds, 0), err == nil
}
