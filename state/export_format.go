package state

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"hash"
	"path"
	"regexp"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// A backup is a gzipped tar file of objects under their own keys: the header, the notes in order of key, each log from
// its first entry, the documents of meta/, and the seal.
const (
	backupHeaderKey = "backup/header.json"
	backupSealKey   = "backup/seal.json"

	maxBackupObjects = 10_000_000
	maxBackupSize    = 64 << 30
)

var (
	noteKeyPattern  = regexp.MustCompile(fmt.Sprintf(`^%s(?:%[2]s/){0,%d}%[2]s\.json$`, notesPrefix, segmentPattern, maxNoteSegments-1))
	segmentPattern  = fmt.Sprintf(`[a-z0-9_~-]{1,%d}`, maxSegment)
	errBackupTooBig = fmt.Errorf("a backup holds at most %d objects and %d GiB", maxBackupObjects, maxBackupSize>>30)
)

// backupHeader stands in for the marker, which an import writes last.
type backupHeader struct {
	Taken      time.Time `json:"taken"`
	Repository string    `json:"repository,omitzero"`
}

// backupSeal ends a backup, so that one with an object missing, added or swapped is told from a whole one.
type backupSeal struct {
	SHA256 string `json:"sha256"`
}

// Backup says what a backup holds.
type Backup struct {
	Taken      time.Time
	Repository string
	// Stacks holds the position of each stack's last entry.
	Stacks map[string]uint64
	Notes  int
	// Secrets is set if there is a data key, without which the sealed secrets cannot be read.
	Secrets bool
}

// backupTally follows a backup's objects, for its seal and its limits.
type backupTally struct {
	hash           hash.Hash
	objects, bytes int
}

func newBackupTally() *backupTally { return &backupTally{hash: sha256.New()} }

func (t *backupTally) add(key string, data []byte) error {
	fmt.Fprintf(t.hash, "%s  %s\n", checksum(data), key)
	t.objects++
	if t.bytes += len(data); t.objects > maxBackupObjects || int64(t.bytes) > maxBackupSize {
		return errBackupTooBig
	}
	return nil
}

func (t *backupTally) seal() backupSeal { return backupSeal{hex.EncodeToString(t.hash.Sum(nil))} }

// isTurn tells a claim on a turn from the other notes: it is a lease, stored under its writer's name.
func (s *Store) isTurn(key string, data []byte) (bool, error) {
	stored, _, err := unpack[note[jsontext.Value]](s, key, data)
	if err != nil {
		return false, err
	}
	var claim lease
	isLease := json.Unmarshal(stored.Value, &claim) == nil
	return isLease && escape(claim.Writer) == strings.TrimSuffix(path.Base(key), noteSuffix) && !claim.Expires.IsZero(), nil
}
