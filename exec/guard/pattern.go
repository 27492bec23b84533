package guard

import (
	"regexp"
	"sync"
)

// pattern returns a regular expression, which it compiles at its first use. Every start of phax would pay for that.
type pattern func() *regexp.Regexp

func lazily(expression string) pattern {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}
