package state

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"testing"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trueup-iac/trueup/engine/model"
)

func lostEntriesAreNoticed(t *testing.T, url string) {
	s, ctx, log := open(t, url, Options{}), t.Context(), logPrefix("net")
	apply(t, s, "net")
	apply(t, s, "net", put("net", 0))
	for position := uint64(5); position > 0; position-- {
		require.NoError(t, s.remove(ctx, logKey(log, position, entrySuffix)))
		_, err := s.Load(ctx)
		require.ErrorContains(t, err, logKey(log, 5, entrySuffix)+" is missing")
		require.ErrorContains(t, err, "delete "+s.URL()+"/notes/ends/net/5.end")
	}
	require.NoError(t, s.remove(ctx, endKey(log, 5)))
	assert.Zero(t, load(t, s, "net").Position)
}

func TestARunThatEndsDuringALoadIsNoLoss(t *testing.T) {
	s := open(t, memURL(), Options{})
	apply(t, s, "net")
	require.NoError(t, s.checkEnd(t.Context(), logPrefix("net"), 2))
}

func lostKeyIsNotReplaced(t *testing.T, url string) {
	options := Options{Keeper: newKeeperURL()}
	sealed := intend(0)
	sealed.Intend.Desired = model.Object{"Password": model.Secret{Sealed: keyring(t, url, options).Seal(password)}}
	s := open(t, url, options)
	apply(t, s, "net", sealed)
	require.NoError(t, s.remove(t.Context(), dataKeyKey))

	_, err := s.Keyring(t.Context(), true)
	require.ErrorContains(t, err, dataKeyKey+" is missing")
	assert.NotContains(t, allKeys(t, s), dataKeyKey)
}

func badPullNotesArePassedOver(t *testing.T, url string) {
	var told []error
	s, ctx := open(t, url, Options{PassedOver: func(err error) { told = append(told, err) }}), t.Context()
	const key = pullsPrefix + "reviews/1.json"
	holding := func(value string) []byte {
		data, err := pack(key, note[jsontext.Value]{Value: jsontext.Value(value)}, nil)
		require.NoError(t, err)
		return data
	}
	good := holding(`{"stack":"net"}`)
	for reason, data := range map[string][]byte{
		"truncated":               good[:len(good)-5],
		"upgrade":                 bytes.Replace(good, []byte(`"format":1`), []byte(`"format":2`), 1),
		"what this trueup":        holding(`"text"`),
		"is not an address":       holding(`{"operations":[{}]}`),
		"limit of 32 MiB":         make([]byte, maxPullNoteSize+1),
		"limit of 1000000 values": bytes.Repeat([]byte("{},"), maxPullNoteValues+1),
	} {
		told = nil
		require.NoError(t, s.objects.put(ctx, key, data))
		review, found, err := GetNote[model.Review](ctx, s, "pulls", "reviews", "1")
		require.NoError(t, err)
		assert.False(t, found)
		assert.Zero(t, review)
		require.ErrorContains(t, errors.Join(told...), key)
		require.ErrorContains(t, errors.Join(told...), reason)
	}
	require.ErrorContains(t, PutNote(ctx, s, make([]int8, maxPullNoteValues+1), "pulls", "large"), "over the limit")

	require.NoError(t, s.objects.put(ctx, pullsPrefix+"turns/1/junk.json", nil))
	require.NoError(t, s.objects.put(ctx, pullsPrefix+"turns/1/a~0.json", nil))
	require.NoError(t, s.InTurn(ctx, []string{"pulls", "turns", "1"}, func(context.Context) error { return nil }))
}

func TestAnOutageIsNotAnAbsentNote(t *testing.T) {
	s := open(t, memURL(), Options{Repository: "acme/infra"})
	apply(t, s, "net")
	inject(s).reads(func(string) error { return errOutage })
	_, _, err := GetNote[int](t.Context(), s, "pulls", "reviews", "1")
	require.ErrorIs(t, err, errOutage)
}

func TestAFloodOfPullNotesIsListedInPart(t *testing.T) {
	s := open(t, memURL(), Options{})
	for n := range maxPullNames + 10 {
		require.NoError(t, s.objects.put(t.Context(), fmt.Sprintf("%sreviews/%d.json", pullsPrefix, n), nil))
	}
	names, err := s.ListNotes(t.Context(), "pulls", "reviews")
	require.NoError(t, err)
	assert.Len(t, names, maxPullNames)
}

// A field that is dropped on reading would be lost from the next snapshot.
func TestWhatANewerTrueupAddedToALogIsRefused(t *testing.T) {
	key := logKey(logPrefix("net"), 1, entrySuffix)
	for _, body := range [][2]string{
		{`{"stack":"net","position":1,"novelty":1}`, ""},
		{`{"stack":"net","position":1}`, `{"stack":{"name":"net","novelty":1}}`},
		{`{"stack":"net","position":1}`, `{"target":{"config":{"a":{"$novelty":1}}}}`},
		{`{"stack":"net","position":1}`, `{"target":{"config":{"a":{"$secretName":"A","novelty":1}}}}`},
	} {
		s := open(t, memURL(), Options{})
		data, err := pack(key, jsontext.Value(body[0]), []byte(body[1]))
		require.NoError(t, err)
		require.NoError(t, s.objects.put(t.Context(), key, data))
		_, err = s.Load(t.Context())
		require.ErrorAs(t, err, new(*UnreadableError), body)
	}
}
