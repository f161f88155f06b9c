//go:build !linux

package boundary

import "os"

// openBeneath gives up, since only Linux can do it in one system call.
func openBeneath(*os.File, string, string, bool) (*os.File, error) { return nil, errIndirect }
