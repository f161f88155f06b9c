package boundary

import (
	"os"

	"golang.org/x/sys/unix"
)

// openBeneath opens a name below a folder in one system call, where os.Root takes two for each step.
// It returns nil for a name with a link in it, and on any other failure.
func openBeneath(folder *os.File, below, real string) *os.File {
	how := unix.OpenHow{Flags: unix.O_RDONLY | unix.O_CLOEXEC | unix.O_LARGEFILE, Resolve: unix.RESOLVE_BENEATH | unix.RESOLVE_NO_SYMLINKS}
	fd, err := unix.Openat2(int(folder.Fd()), below, &how)
	if err != nil {
		return nil
	}
	return os.NewFile(uintptr(fd), real)
}
