package state

import (
	"os"
	"path/filepath"
	"sync"

	"github.com/gofrs/flock"
)

// lockFile shows that a writer is alive: the kernel holds its lock for exactly as long as the process lives. The name
// holds the kernel's identity and the writer's random id, so whoever finds the file can see that lock, whatever their
// host names and pids say.
//
// It only ever shortens a wait. Where it cannot be made or found, the lease expires instead.
type lockFile struct {
	*flock.Flock
}

// kernel tells apart machines that share a folder, whose file system may not share its locks.
var kernel = sync.OnceValue(func() string {
	id, err := os.ReadFile("/proc/sys/kernel/random/boot_id")
	if err != nil {
		host, _ := os.Hostname()
		id = []byte(host)
	}
	return checksum(id)[:16]
})

func (s *Store) lockPath(writer string) string {
	name := kernel() + "-" + escape(writer)
	if local, ok := s.objects.(*folder); ok {
		return local.path(locksPrefix + name)
	}
	return filepath.Join(os.TempDir(), "trueup-lease-"+name)
}

func (s *Store) holdLock(writer string) lockFile {
	lock := lockFile{flock.New(s.lockPath(writer), flock.SetPermissions(0o600))}
	if local, ok := s.objects.(*folder); ok {
		_ = local.makeDir(local.path(locksPrefix))
	}
	if locked, _ := lock.TryLock(); !locked {
		// A file with no lock would say that this writer is dead.
		lock.discard()
	}
	return lock
}

// abandon leaves the file as a dead writer's would be.
func (l lockFile) abandon() { _ = l.Unlock() }

// discard removes the file, once no lease depends on it.
func (l lockFile) discard() {
	_ = os.Remove(l.Path())
	l.abandon()
}

// isAbandoned reports whether a lock file exists with nobody holding it. Those who ask share the lock, so that they do
// not take each other for the writer.
func isAbandoned(path string) bool {
	lock := flock.New(path, flock.SetFlag(os.O_RDONLY))
	defer func() { _ = lock.Unlock() }()
	free, _ := lock.TryRLock()
	return free
}
