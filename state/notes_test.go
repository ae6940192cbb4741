package state

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trueup-iac/trueup/engine/model"
)

func notesAreKept(t *testing.T, url string) {
	s, ctx := open(t, url, Options{}), t.Context()
	list := func(key ...string) []string {
		segments, err := s.ListNotes(ctx, key...)
		require.NoError(t, err)
		return segments
	}
	names := slices.Sorted(slices.Values(append([]string{"", "a/b", "../../stacks"}, awkwardNames...)))
	for _, name := range names {
		require.NoError(t, PutNote(ctx, s, model.Binding{Value: model.String("old")}, "leaves", name))
		require.NoError(t, PutNote(ctx, s, model.Binding{Value: model.SecretName(name)}, "leaves", name))
		require.NoError(t, PutNote(ctx, s, 1, "folders", name, "below"))
	}
	require.NoError(t, PutNote(ctx, s, 1, "leaves"))
	assert.Equal(t, []string{"folders", "leaves"}, list())
	assert.Equal(t, names, list("leaves"))
	assert.Equal(t, names, list("folders"))
	for _, key := range allKeys(t, s) {
		assert.True(t, strings.HasPrefix(key, notesPrefix), key)
	}
	for _, name := range names {
		value, found, err := GetNote[model.Binding](ctx, s, "leaves", name)
		require.NoError(t, err)
		assert.True(t, found)
		assert.Equal(t, model.SecretName(name), value.Value)
		require.NoError(t, s.DeleteNote(ctx, "folders", name, "below"))
	}
	assert.Equal(t, []string{"leaves"}, list())
	_, found, err := GetNote[int](ctx, s, "folders", "prod", "below")
	require.NoError(t, err)
	assert.False(t, found)
	_, _, err = GetNote[string](ctx, s, "leaves")
	require.ErrorAs(t, err, new(*UnreadableError))
	require.ErrorContains(t, PutNote(ctx, s, 1), "1 to 7 segments")
	require.NoError(t, PutNote(ctx, s, 1, slices.Repeat([]string{strings.Repeat("x", maxSegment)}, maxNoteSegments)...))
}
