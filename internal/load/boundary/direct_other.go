//go:build !linux

package boundary

import "os"

// openBeneath returns nil, since only Linux can do it in one system call.
func openBeneath(*os.File, string, string) *os.File { return nil }
