package boundary

import (
	"errors"
	"io/fs"
	"os"

	"golang.org/x/sys/unix"
)

// openBeneath opens a name below a folder in one system call, where os.Root takes two for each step. It follows no link.
func openBeneath(folder *os.File, below, real string, onlyToStat bool) (*os.File, error) {
	how := unix.OpenHow{Flags: unix.O_RDONLY | unix.O_CLOEXEC | unix.O_LARGEFILE, Resolve: unix.RESOLVE_BENEATH | unix.RESOLVE_NO_SYMLINKS}
	if onlyToStat {
		how.Flags = unix.O_PATH | unix.O_CLOEXEC
	}
	fd, err := unix.Openat2(int(folder.Fd()), below, &how)
	switch {
	case errors.Is(err, unix.ENOENT):
		return nil, &fs.PathError{Op: "open", Path: below, Err: err}
	case err != nil:
		return nil, errIndirect
	}
	return os.NewFile(uintptr(fd), real), nil
}
