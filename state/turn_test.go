package state

import (
	"context"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var subject = []string{"turns", "merge"}

// countInTurn loses a count whenever two run at once.
func countInTurn(ctx context.Context, s *Store) error {
	return s.InTurn(ctx, subject, func(ctx context.Context) error {
		count, _, err := GetNote[int](ctx, s, "count")
		if err != nil {
			return err
		}
		return PutNote(ctx, s, count+1, "count")
	})
}

func turnsExcludeEachOther(t *testing.T, url string) {
	var turns atomic.Int32
	race(t, url, Options{}, func(s *Store) {
		for range 3 {
			assert.NoError(t, countInTurn(t.Context(), s))
			turns.Add(1)
		}
	})
	s := open(t, url, Options{})
	count, _, err := GetNote[int32](t.Context(), s, "count")
	require.NoError(t, err)
	assert.Equal(t, turns.Load(), count)
	assert.Equal(t, []string{"notes/count.json"}, allKeys(t, s), "a turn leaves nothing behind")
}

func turnIsKeptAndLost(t *testing.T, url string) {
	s := open(t, url, Options{})
	err := s.InTurn(t.Context(), subject, func(held context.Context) error {
		waiting, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
		defer cancel()
		require.ErrorIs(t, countInTurn(waiting, s), context.DeadlineExceeded)
		require.NoError(t, s.InTurn(held, []string{"turns", "other"}, func(context.Context) error { return nil }))

		// This is how the turn finds itself after the process was paused.
		held.Value(turnKey{}).(*turn).renewed.Store(new(time.Now().Add(-defaultLeaseTerm)))
		require.ErrorIs(t, s.DeleteNote(held, "count"), ErrTurnLost)
		return PutNote(held, s, 1, "count")
	})
	require.ErrorIs(t, err, ErrTurnLost)
	assert.Empty(t, allKeys(t, s))
}

func deadClaimsAreCleared(t *testing.T, url string) {
	s, now := open(t, url, Options{LeaseTerm: 2 * time.Second}), time.Now()
	s.holdLock("killed").abandon()
	for writer, expires := range map[string]time.Duration{"killed": time.Hour, "expired": -time.Second, "clock-ahead": time.Hour} {
		require.NoError(t, PutNote(t.Context(), s, lease{Renewed: now, Expires: now.Add(expires)}, "turns", "merge", writer))
	}
	require.NoError(t, countInTurn(t.Context(), s))
	assert.Equal(t, []string{"notes/count.json"}, allKeys(t, s))
}
