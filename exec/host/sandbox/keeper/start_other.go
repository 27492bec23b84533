//go:build !linux

package keeper

import (
	"os"
	"os/exec"
)

func startKeeper(*os.File) (*exec.Cmd, error) {
	return nil, &Unavailable{"only Linux has namespaces"}
}
