package state

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
)

// cutPatience is how long an export looks for an instant at which it can tell where every log ends.
const cutPatience = 10 * time.Minute

// cut returns where the logs ended at one instant, which is what a kill at that instant would have left. Ends from
// different instants could lose a resource that is moving between two stacks.
//
// It looks three times. If at most one log has grown from the first look to the third, then the others stood still
// while the second read that one.
func (s *Store) cut(ctx context.Context) (map[string]uint64, error) {
	var looks []map[string]uint64
	for deadline := time.Now().Add(cutPatience); time.Now().Before(deadline); {
		look, err := s.heads(ctx)
		if err != nil {
			return nil, err
		}
		if looks = append(looks, look); len(looks) < 3 {
			continue
		}
		grown := 0
		for log, head := range look {
			if looks[0][log] != head {
				grown++
			}
		}
		if grown <= 1 {
			return looks[1], nil
		}
		looks = nil
		select {
		case <-time.After(100 * time.Millisecond):
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		}
	}
	return nil, fmt.Errorf("several stacks were written without a pause for %s: export again when the applies have ended", cutPatience)
}

// heads returns the position of each log's last entry, by the log's prefix.
func (s *Store) heads(ctx context.Context) (map[string]uint64, error) {
	names, err := s.children(ctx, stacksPrefix)
	if err != nil {
		return nil, err
	}
	heads := map[string]uint64{}
	var mu sync.Mutex
	var tasks errgroup.Group
	for _, name := range names {
		if !strings.HasSuffix(name, "/") {
			continue
		}
		tasks.Go(func() error {
			end, err := s.findTail(ctx, stacksPrefix+name)
			if end.head > 0 {
				mu.Lock()
				defer mu.Unlock()
				heads[stacksPrefix+name] = end.head
			}
			return err
		})
	}
	return heads, tasks.Wait()
}
