package git

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"
)

const (
	// keepFor is how long a commit stays after it was last fetched. A flow that still reads one has fetched it since.
	keepFor = time.Hour
	// maxPacks is git's own threshold. Each fetch that brings anything makes one.
	maxPacks = 50
)

// upkeep is what the last collection left. The pull requests' lane guards it.
type upkeep struct {
	size      int64
	collected time.Time
}

// makeRoom keeps the mirror in proportion to what is in use, and refuses a pull request where that is too much.
func (m *Mirror) makeRoom(ctx context.Context) error {
	size, packs := m.measure()
	if m.upkeep.size == 0 {
		m.upkeep.size = size
	}
	switch {
	case size > min(2*m.upkeep.size+m.limits.slack, m.limits.mirror) && time.Since(m.upkeep.collected) > keepFor:
		m.upkeep.collected = time.Now()
		if err := m.collect(ctx); err != nil {
			return err
		}
		size, _ = m.measure()
		m.upkeep.size = size
	case packs > maxPacks:
		// This joins only the small packs, and drops nothing.
		m.writing.RLock()
		defer m.writing.RUnlock()
		if _, err := output(m.command(ctx, "repack", "-d", "-q", "-n", "--geometric=2", "--no-write-bitmap-index")); err != nil {
			return err
		}
	}
	if size > m.limits.mirror {
		return limitf("the repository and its recent pull requests are larger than the limit of %d MiB for a mirror", m.limits.mirror>>20)
	}
	return nil
}

// measure passes over what it cannot see, since files come and go while another git runs.
func (m *Mirror) measure() (size int64, packs int) {
	_ = filepath.WalkDir(filepath.Join(m.dir, "objects"), func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			if info, err := entry.Info(); err == nil {
				size += info.Size()
			}
			if strings.HasSuffix(path, ".pack") {
				packs++
			}
		}
		return nil
	})
	return size, packs
}

// collect drops what has not been fetched lately. Branches wait, since a fetch counts on the objects that it finds.
func (m *Mirror) collect(ctx context.Context) error {
	m.branches.Lock()
	defer m.branches.Unlock()
	refs, err := output(m.command(ctx, "for-each-ref", "--format=%(refname)"))
	if err != nil {
		return err
	}
	var stale strings.Builder
	for ref := range strings.FieldsSeq(refs) {
		if time.Since(m.branches.used[ref]) > keepFor && time.Since(m.pulls.used[ref]) > keepFor {
			fmt.Fprintln(&stale, "delete", ref)
			delete(m.branches.used, ref)
			delete(m.pulls.used, ref)
		}
	}
	// Merges and commits that were made here have no ref, so what is new stays too.
	expiry := fmt.Sprintf("%d.seconds.ago", int(keepFor.Seconds()))
	for _, args := range [][]string{
		{"update-ref", "--stdin"},
		{"repack", "-d", "-q", "-n", "--cruft", "--cruft-expiration=" + expiry, "--no-write-bitmap-index"},
		{"prune", "--expire=" + expiry},
	} {
		command := m.command(ctx, args...)
		command.Stdin = strings.NewReader(stale.String())
		if _, err := output(command); err != nil {
			return err
		}
	}
	return nil
}

// dropPartialPacks removes what failed fetches have left. While another git may be writing one, a collection will.
func (m *Mirror) dropPartialPacks() {
	if !m.writing.TryLock() {
		return
	}
	defer m.writing.Unlock()
	folder := filepath.Join(m.dir, "objects", "pack")
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), "tmp_") {
			_ = os.Remove(filepath.Join(folder, entry.Name()))
		}
	}
}
