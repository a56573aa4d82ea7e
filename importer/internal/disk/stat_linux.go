package disk

import (
	"errors"
	"os"
	"time"

	"golang.org/x/sys/unix"
)

// Stat describes the file that a path leads to.
func Stat(path string) (Info, error) { return statx(unix.AT_FDCWD, path, 0, path) }

// StatOpen describes an open file.
func StatOpen(f *os.File) (Info, error) { return statx(int(f.Fd()), "", unix.AT_EMPTY_PATH, f.Name()) }

func statx(fd int, path string, flags int, name string) (Info, error) {
	var s unix.Statx_t
	var err error = unix.EINTR
	for errors.Is(err, unix.EINTR) {
		err = unix.Statx(fd, path, flags, unix.STATX_BASIC_STATS|unix.STATX_BTIME, &s)
	}
	if errors.Is(err, unix.ENOSYS) || errors.Is(err, unix.EPERM) { // a kernel before 4.11, or an old container's filter
		var plain unix.Stat_t
		if err = unix.Fstatat(fd, path, &plain, flags); err == nil {
			return fromStat(&plain), nil
		}
	}
	if err != nil {
		return Info{}, statError(name, err)
	}
	toTime := func(t unix.StatxTimestamp) time.Time { return time.Unix(t.Sec, int64(t.Nsec)) }
	info := Info{
		Identity: identity(s.Ino, unix.Mkdev(s.Dev_major, s.Dev_minor)),
		Size:     int64(s.Size), Modified: toTime(s.Mtime), Born: toTime(s.Ctime),
		IsFolder: s.Mode&unix.S_IFMT == unix.S_IFDIR, IsRegular: s.Mode&unix.S_IFMT == unix.S_IFREG,
	}
	if s.Mask&unix.STATX_BTIME != 0 && s.Btime.Sec != 0 {
		info.Born = toTime(s.Btime)
		info.Identity = identity(s.Ino, uint64(info.Born.UnixNano()))
	}
	return info, nil
}

// HasNoWriter reports that no process has a file open for writing. False may mean that it cannot be told.
func HasNoWriter(f *os.File) bool {
	// The kernel grants a read lease only on such a file.
	if _, err := unix.FcntlInt(f.Fd(), unix.F_SETLEASE, unix.F_RDLCK); err != nil {
		return false
	}
	_, err := unix.FcntlInt(f.Fd(), unix.F_SETLEASE, unix.F_UNLCK)
	return err == nil
}
