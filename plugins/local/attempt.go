package local

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"io/fs"
	"time"
)

const (
	scratchPrefix = ".trueup-"
	// coarsestClock is the widest step in which a file system keeps times.
	coarsestClock = 2 * time.Second
	// roundTime divides the step of every file system that keeps less than nanoseconds. No mark is a multiple of it.
	roundTime = 100 * time.Nanosecond
)

// attempt is what a call's token decides, so that Resume can find the traces of the call.
type attempt struct {
	// scratch names the call's temporary file, which lies beside the resource.
	scratch string
	// mark goes into the digits of the modification time below the millisecond. It signs what the call made, and
	// leaves nothing to clean up.
	mark time.Duration
}

func newAttempt(token, id string) attempt {
	sum := sha256.Sum256([]byte(token + "\x00" + id))
	return attempt{
		scratch: scratchPrefix + hex.EncodeToString(sum[:12]),
		mark:    time.Duration(binary.BigEndian.Uint32(sum[12:]))%time.Millisecond | 1,
	}
}

// stamp sets an entry's modification time to the last moment that bears the mark.
func (a attempt) stamp(parent folder, name string) error {
	moment := time.Now().Add(-a.mark).Truncate(time.Millisecond).Add(a.mark)
	return parent.Chtimes(name, time.Time{}, moment)
}

// signed reports whether the entry bears the stamp of this attempt.
func (a attempt) signed(info fs.FileInfo, started time.Time) bool {
	changed := info.ModTime()
	return time.Duration(changed.Nanosecond())%time.Millisecond == a.mark && changed.After(started.Add(-coarsestClock))
}

// predates reports whether the entry was surely last changed before a moment.
func predates(info fs.FileInfo, moment time.Time) bool {
	changed := info.ModTime()
	// A round time may come from a file system that cut the mark off.
	if time.Duration(changed.Nanosecond())%roundTime == 0 {
		changed = changed.Add(coarsestClock)
	}
	return changed.Before(moment)
}
