package state

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"path"
	"strconv"
	"strings"
)

const (
	stacksPrefix = "stacks/"
	notesPrefix  = "notes/"
	locksPrefix  = "locks/"

	markerKey = "meta/repository.json"
	// unclaimedKey marks state that has only been written from outside any repository.
	unclaimedKey = "meta/unclaimed.json"
	dataKeyKey   = "meta/key.json"
	ownKeeperKey = "meta/keeper.json"
	// probeKey is among the notes, which a role that applies may write.
	probeKey = notesPrefix + "conditional-write.probe"

	entrySuffix    = ".entry"
	snapshotSuffix = ".snapshot"
	noteSuffix     = ".json"

	// lastPosition is where the countdown in a log's keys starts.
	lastPosition = 9_999_999_999
	// maxSegment keeps a segment within every file system's limit on a name.
	maxSegment = 120
)

// escape turns any text into one key segment that no store or file system alters, and that differs from every other
// text's in more than letter case. A long text is cut short and ends in a hash, so only its objects can name it.
func escape(text string) string {
	var escaped strings.Builder
	for _, c := range []byte(text) {
		if 'a' <= c && c <= 'z' || '0' <= c && c <= '9' || c == '-' {
			escaped.WriteByte(c)
		} else {
			fmt.Fprintf(&escaped, "_%02x", c)
		}
	}
	switch segment := escaped.String(); {
	case segment == "":
		return "_"
	case len(segment) > maxSegment:
		sum := sha256.Sum256([]byte(text))
		return segment[:maxSegment/2] + "~" + hex.EncodeToString(sum[:16])
	default:
		return segment
	}
}

// unescape is the inverse of escape, and reports false for a segment that was cut short.
func unescape(segment string) (string, bool) {
	if segment == "_" {
		return "", true
	}
	text, err := strconv.Unquote(`"` + strings.ReplaceAll(segment, "_", `\x`) + `"`)
	return text, err == nil && escape(text) == segment
}

func logPrefix(stack string) string { return stacksPrefix + escape(stack) + "/" }

// logKey counts down, because buckets list in ascending order only and readers want the newest objects. Each hundred
// positions share a directory, so that a folder is as quick to list. The position itself follows, for people.
func logKey(log string, position uint64, suffix string) string {
	countdown := lastPosition - position
	return fmt.Sprintf("%s%08d/%02d-%d%s", log, countdown/100, countdown%100, position, suffix)
}

// parseLogKey is the inverse of logKey, and reports false for a stray object.
func parseLogKey(log, key string) (position uint64, suffix string, ok bool) {
	suffix = path.Ext(key)
	_, number, _ := strings.Cut(strings.TrimSuffix(path.Base(key), suffix), "-")
	position, err := strconv.ParseUint(number, 10, 64)
	known := suffix == entrySuffix || suffix == snapshotSuffix
	return position, suffix, err == nil && known && key == logKey(log, position, suffix)
}
