package state

import (
	"crypto/rand"
	"flag"
	"strings"
	"testing"

	"github.com/trueup-iac/trueup/test/minio"
)

var storeFlag = flag.String("store", "", "the state URL of a bucket for TestAnotherStore")

// suite is what every kind of store must pass. Each case gets the URL of an empty one.
var suite = map[string]func(t *testing.T, url string){
	"reading writes nothing":         readingWritesNothing,
	"a run is read back":             runIsReadBack,
	"any text names a stack":         anyTextNamesAStack,
	"snapshots change nothing":       snapshotsChangeNothing,
	"damage is refused by name":      damageIsRefusedByName,
	"lost entries are noticed":       lostEntriesAreNoticed,
	"a lost key is not replaced":     lostKeyIsNotReplaced,
	"bad notes of pull requests":     badPullNotesArePassedOver,
	"the marker":                     markerGuardsTheStore,
	"prefixes are apart":             prefixesAreApart,
	"held, then moved":               heldThenMoved,
	"one of many begins":             oneOfManyBegins,
	"a dead holder":                  deadHolderIsFreeAtOnce,
	"a silent holder is fenced":      silentHolderIsFenced,
	"an idle writer renews":          idleWriterRenews,
	"concurrent appends":             concurrentAppendsShareWrites,
	"writes that fail either way":    failedWritesAreRecordedOnce,
	"conditional writes are ignored": ignoredConditionsAreRefused,
	"notes":                          notesAreKept,
	"turns exclude each other":       turnsExcludeEachOther,
	"a turn is kept, and lost":       turnIsKeptAndLost,
	"dead claims are cleared":        deadClaimsAreCleared,
	"one key":                        oneKeyPerState,
}

func runSuite(t *testing.T, newURL func(*testing.T) string) {
	t.Setenv("TMPDIR", t.TempDir())
	for name, test := range suite {
		t.Run(name, func(t *testing.T) { test(t, newURL(t)) })
	}
}

func TestMemory(t *testing.T) { runSuite(t, func(*testing.T) string { return memURL() }) }

func TestFolder(t *testing.T) { runSuite(t, func(t *testing.T) string { return fileURL(t) }) }

// TestAnotherStore runs the suite by hand in a bucket of any kind, and leaves its objects there.
func TestAnotherStore(t *testing.T) {
	if *storeFlag == "" {
		t.Skip("give a bucket with -store URL")
	}
	bucket, query, _ := strings.Cut(*storeFlag, "?")
	runSuite(t, func(*testing.T) string { return bucket + "/" + rand.Text() + "?" + query })
}

func TestMinIO(t *testing.T) {
	server := minio.Start(t)
	runSuite(t, func(*testing.T) string { return server.URL(rand.Text()) })
	t.Run("a killed process", func(t *testing.T) { killedProcessLosesNothing(t, server.URL("killed")) })
	t.Run("racing processes", func(t *testing.T) { racingProcessesTakeTurns(t, server.URL("racing")) })
	t.Run("remote state", func(t *testing.T) { remoteStateIsGuarded(t, server) })
}
