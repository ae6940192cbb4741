package state

import (
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
)

// lockFile shows that a writer is alive: the kernel holds its lock for exactly as long as the process lives. The name
// is random, so whoever finds the file shares a file system with the writer, whatever their host names and pids say.
//
// It only ever shortens a wait. Where it cannot be made or found, the lease expires instead.
type lockFile struct {
	*flock.Flock
}

func (s *Store) lockPath(writer string) string {
	if local, ok := s.objects.(*folder); ok {
		return local.path(locksPrefix + escape(writer))
	}
	return filepath.Join(os.TempDir(), "trueup-lease-"+escape(writer))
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
