package state

import (
	"bytes"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trueup-iac/trueup/engine/model"
)

var awkwardNames = []string{
	"prod", "Prod", "PROD", "prod ", ".", "..", ".git", "a b", `a\b`, "_", "_50rod", "__0x2f__", "%2F", "a?b#c", "x.json",
	"é", "e\u0301", "網", "a\nb\x00", `"`, strings.Repeat("Long", 100), strings.Repeat("Long", 100) + "er",
}

func readingWritesNothing(t *testing.T, url string) {
	s := open(t, url, Options{Repository: "acme/infra", Keeper: newKeeperURL()})
	contents, err := s.Load(t.Context())
	require.NoError(t, err)
	assert.Empty(t, contents.Stacks)
	assert.Equal(t, s.place.isRemote(), contents.Unmarked)
	require.NoError(t, s.AwaitFree(t.Context(), "net"))
	_, err = s.Keyring(t.Context(), false)
	require.ErrorIs(t, err, ErrNoKey)
	require.NoError(t, s.DeleteNote(t.Context(), "none"))
	assert.Empty(t, allKeys(t, s))
	assert.NoDirExists(t, url)
}

func runIsReadBack(t *testing.T, url string) {
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	s, err := Open(ctx, url, Options{})
	require.NoError(t, err)
	defer s.Close()
	from := model.NewStackState("net")
	w, err := s.Begin(ctx, from, started)
	require.NoError(t, err)
	interrupt()

	w.Queue(intend(0), intend(1))
	require.NoError(t, w.Append(put("net", 0)))
	reader := open(t, url, Options{})
	during := load(t, reader, "net")
	assert.Equal(t, map[model.Address]*model.Record{address("net", 0): put("net", 0).Put}, during.Records)
	assert.Equal(t, map[model.Address]*model.Intent{address("net", 1): intend(1).Intend}, during.Intents)
	require.NoError(t, w.Lease().Err())

	w.Queue(model.Event{Abandon: address("net", 1)})
	require.NoError(t, w.End(succeeded))
	after := load(t, reader, "net")
	assert.False(t, after.Unfinished())
	assert.Equal(t, &succeeded, after.Applied)
	assert.EqualValues(t, 3, after.Position)
	assert.Equal(t, model.NewStackState("net"), from)
	require.Error(t, w.Lease().Err())
	require.ErrorIs(t, w.Append(put("net", 2)), errEnded)
	require.ErrorIs(t, w.End(succeeded), errEnded)
}

func anyTextNamesAStack(t *testing.T, url string) {
	s := open(t, url, Options{})
	for _, name := range awkwardNames {
		w, err := s.Begin(t.Context(), model.NewStackState(name), started)
		require.NoError(t, err)
		w.Queue(put(name, 0))
		require.NoError(t, w.End(succeeded))
	}
	contents, err := s.Load(t.Context())
	require.NoError(t, err)
	assert.ElementsMatch(t, awkwardNames, slices.Collect(maps.Keys(contents.Stacks)))
	for name, stack := range contents.Stacks {
		assert.Contains(t, stack.Records, address(name, 0))
	}
	for _, name := range []string{"", "a/b", "\xff"} {
		_, err := s.Begin(t.Context(), model.NewStackState(name), started)
		require.ErrorContains(t, err, "cannot name a stack")
	}
}

func snapshots(t *testing.T, s *Store) []string {
	return slices.DeleteFunc(allKeys(t, s), func(key string) bool { return !strings.HasSuffix(key, snapshotSuffix) })
}

func snapshotsChangeNothing(t *testing.T, url string) {
	s := open(t, url, Options{})
	apply(t, s, "net", append(puts("net", 10), model.Event{Stack: &model.Stack{Name: "net", AutoReconcile: true}},
		model.Event{Target: &model.Target{Label: "prod", Plugin: "AWS"}}, model.Event{Schema: &model.Schema{Type: "AWS::EC2::Subnet"}})...)
	apply(t, s, "net", append(puts("net", 100), intend(3), model.Event{Drop: address("net", 4)})...)
	apply(t, s, "net", put("net", 200))
	kept := snapshots(t, s)
	require.Len(t, kept, 1)

	var reads atomic.Int32
	inject(s).reads(func(string) error { reads.Add(1); return nil })
	quick := load(t, s, "net")
	assert.LessOrEqual(t, int(reads.Load()), 6)
	assert.Len(t, quick.Records, 100)
	assert.Len(t, quick.Intents, 1)
	require.NoError(t, s.remove(t.Context(), kept[0]))
	assert.Equal(t, load(t, s, "net"), quick)
}

func damageIsRefusedByName(t *testing.T, url string) {
	s, ctx := open(t, url, Options{Repository: "acme/infra"}), t.Context()
	apply(t, s, "net", puts("net", 8)...)
	apply(t, s, "net", put("net", 8))
	apply(t, s, "app")
	elsewhere, err := s.read(ctx, logKey(logPrefix("app"), 1, entrySuffix))
	require.NoError(t, err)
	middle := logKey(logPrefix("net"), 12, entrySuffix)
	refused := func(key, reason string) {
		t.Helper()
		_, err := open(t, url, Options{}).Load(ctx)
		var unreadable *UnreadableError
		require.ErrorAs(t, err, &unreadable)
		assert.Equal(t, s.URL()+"/"+key, unreadable.Object)
		assert.Contains(t, unreadable.Reason, reason)
		assert.Equal(t, strings.HasSuffix(key, snapshotSuffix), strings.Contains(unreadable.Reason, "deleted"))
	}
	for _, key := range []string{markerKey, middle, logKey(logPrefix("net"), 13, entrySuffix), snapshots(t, s)[0]} {
		good, err := s.read(ctx, key)
		require.NoError(t, err)
		lastLine := bytes.LastIndexByte(good[:len(good)-1], '\n') + 1
		for _, damage := range []struct {
			data   []byte
			reason string
		}{
			{nil, "truncated"},
			{good[:20], "truncated"},
			{good[:lastLine], "truncated"},
			{append(slices.Clone(good[:len(good)-1]), ' '), "corrupt"},
			{bytes.Replace(good, []byte(`"format":1`), []byte(`"format":2`), 1), "upgrade trueup"},
			{elsewhere, "misplaced"},
		} {
			require.NoError(t, s.objects.put(ctx, key, damage.data))
			refused(key, damage.reason)
		}
		require.NoError(t, s.objects.put(ctx, key, good))
	}
	require.NoError(t, PutNote(ctx, s, 1, "bot", "ledger"))
	good, err := s.read(ctx, "notes/bot/ledger.json")
	require.NoError(t, err)
	for _, data := range [][]byte{nil, good[:len(good)-2], elsewhere, bytes.Replace(good, []byte(`"format":1`), []byte(`"format":2`), 1)} {
		require.NoError(t, s.objects.put(ctx, "notes/bot/ledger.json", data))
		_, _, err := GetNote[int](ctx, s, "bot", "ledger")
		require.ErrorContains(t, err, "state object "+s.URL()+"/notes/bot/ledger.json")
	}
	newer, err := pack(middle, entry{Stack: "net", Position: 12}, []byte(`{"teleport":{}}`+"\n"))
	require.NoError(t, err)
	require.NoError(t, s.objects.put(ctx, middle, newer))
	refused(middle, "teleport")
	require.NoError(t, s.remove(ctx, middle))
	refused(middle, "gap")
}

func markerGuardsTheStore(t *testing.T, url string) {
	anonymous, other := open(t, url, Options{}), open(t, url, Options{Repository: "acme/other", Keeper: newKeeperURL()})
	apply(t, anonymous, "net")
	contents, err := other.Load(t.Context())
	require.NoError(t, err)
	assert.False(t, contents.Unmarked)

	apply(t, open(t, url, Options{Repository: "acme/infra"}), "net")
	before := allKeys(t, anonymous)
	_, loadErr := other.Load(t.Context())
	_, beginErr := other.Begin(t.Context(), model.NewStackState("app"), started)
	_, keyErr := other.Keyring(t.Context(), true)
	for _, err := range []error{loadErr, beginErr, keyErr, PutNote(t.Context(), other, 1, "note")} {
		require.ErrorContains(t, err, `belongs to repository "acme/infra", not "acme/other"`)
	}
	assert.Equal(t, before, allKeys(t, anonymous))
	apply(t, anonymous, "net")
	apply(t, open(t, url, Options{Repository: "Acme/Infra"}), "net")
}

func prefixesAreApart(t *testing.T, url string) {
	for _, id := range []string{"1", "12"} {
		s := open(t, url, Options{Repository: id, Prefix: "repos/" + id})
		assert.Zero(t, load(t, s, "net").Position)
		apply(t, s, "net")
	}
	assert.Zero(t, load(t, open(t, url, Options{}), "net").Position)
	assert.EqualValues(t, 2, load(t, open(t, url, Options{Prefix: "/repos/1/"}), "net").Position)
}

func concurrentAppendsShareWrites(t *testing.T, url string) {
	s := open(t, url, Options{})
	faults := inject(s)
	w := begin(t, s, "net")
	const callers = 50
	var arrived, returned sync.WaitGroup
	arrived.Add(callers)
	faults.creates(func(_ string, create func() error) error { arrived.Wait(); return create() })
	for n := range callers {
		returned.Go(func() {
			w.Queue(intend(n))
			arrived.Done()
			assert.NoError(t, w.Append(put("net", n)))
		})
	}
	returned.Wait()
	stack := load(t, s, "net")
	assert.Len(t, stack.Records, callers)
	assert.Empty(t, stack.Intents)
	assert.Less(t, int(stack.Position), callers)
}

func TestAnEventThatCannotBeReadBackIsNeverWritten(t *testing.T) {
	s := open(t, memURL(), Options{})
	w := begin(t, s, "net")
	for _, bad := range []model.Event{{Intend: &model.Intent{}}, {Put: &model.Record{}}} {
		require.ErrorContains(t, w.Append(put("net", 0), bad), "encoding an event")
	}
	require.NoError(t, w.Append(put("net", 1)))

	w.Queue(model.Event{Put: &model.Record{}})
	require.ErrorContains(t, context.Cause(w.Lease()), "encoding an event")
	require.ErrorContains(t, w.End(succeeded), "encoding an event")
	assert.Equal(t, []model.Address{address("net", 1)}, slices.Collect(maps.Keys(load(t, s, "net").Records)))
	apply(t, s, "net")
}

func TestAFailureWithStrayBytesIsRecorded(t *testing.T) {
	s := open(t, memURL(), Options{})
	require.NoError(t, begin(t, s, "net").End(model.Run{Result: model.Failed, Failures: []model.Failure{{Message: "caf\xe9"}}}))
	assert.Equal(t, "caf\ufffd", load(t, s, "net").LastRun.Failures[0].Message)
}

func TestASnapshotReplacedDuringALoad(t *testing.T) {
	url := memURL()
	writer, reader := open(t, url, Options{}), open(t, url, Options{})
	apply(t, writer, "net", puts("net", 8)...)
	replace := sync.OnceFunc(func() { apply(t, writer, "net", puts("net", 9)...) })
	inject(reader).reads(func(key string) error {
		if strings.HasSuffix(key, snapshotSuffix) {
			replace()
		}
		return nil
	})
	assert.Len(t, load(t, reader, "net").Records, 9)
}

func TestAFailedReadIsNotAnEmptyStack(t *testing.T) {
	s, outage := open(t, memURL(), Options{}), errors.New("connection reset")
	apply(t, s, "net", put("net", 0))
	inject(s).reads(func(key string) error {
		if strings.HasSuffix(key, "-3"+entrySuffix) {
			return outage
		}
		return nil
	})
	_, err := s.Load(t.Context())
	require.ErrorIs(t, err, outage)
}
