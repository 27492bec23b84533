package outside

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"phax.dev/phax/exec/host/secret"
)

// maxFilesRead keeps a copied folder of dependencies from being read at each run.
const maxFilesRead = 100

// Secrets returns one fingerprint of files, which are relative to root. It may be published: without
// the key, which is kept in gitDir, not even a right guess at their content can be confirmed.
func Secrets(root string, files []string, gitDir string) string {
	if len(files) == 0 {
		return ""
	}
	key, err := secret.KeyOf(gitDir).ReadOrMake("fingerprint")
	limit := int64(maxRead)
	if err != nil || len(files) > maxFilesRead {
		limit = 0
	}
	digest := hmac.New(sha256.New, key)
	for _, file := range slices.Compact(slices.Sorted(slices.Values(files))) {
		path := filepath.Join(root, file)
		// A file that is no link has no target.
		target, _ := os.Readlink(path)
		mark, _ := fingerprint(path, limit)
		_, _ = fmt.Fprintf(digest, "%q %q %s\n", file, target, mark)
	}
	return hex.EncodeToString(digest.Sum(nil))
}
