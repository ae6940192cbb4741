package replicas

import (
	"bytes"
	"errors"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/stretchr/testify/require"
	"gocloud.dev/blob"
	_ "gocloud.dev/blob/s3blob"

	"github.com/trueup-iac/trueup/engine/model"
	"github.com/trueup-iac/trueup/test/minio"
)

// readLog returns the events of a stack, oldest first, straight from the bucket.
func readLog(t *testing.T, server minio.Server, stack string) (events []model.Event) {
	bucket, err := blob.OpenBucket(t.Context(), server.URL(""))
	require.NoError(t, err)
	defer bucket.Close()
	var keys []string
	for listing := bucket.List(nil); ; {
		object, err := listing.Next(t.Context())
		if errors.Is(err, io.EOF) {
			break
		}
		require.NoError(t, err)
		if strings.Contains(object.Key, "/stacks/"+stack+"/") && strings.HasSuffix(object.Key, ".entry") {
			keys = append(keys, object.Key)
		}
	}
	// The keys count down.
	for _, key := range slices.Backward(keys) {
		entry, err := bucket.ReadAll(t.Context(), key)
		require.NoError(t, err)
		// The first two lines are the envelope and the lease.
		for _, line := range slices.Collect(bytes.Lines(entry))[2:] {
			var event model.Event
			require.NoError(t, json.Unmarshal(line, &event, model.JSON))
			events = append(events, event)
		}
	}
	return events
}

// requireAppliedOnce requires that a change's file was written twice, to create it and for the pull request, and that
// exactly one run of its stack succeeded in that pull request's name.
func requireAppliedOnce(t *testing.T, server minio.Server, stack string, changes []change) {
	writes, intended := map[string]int{}, map[model.Address]bool{}
	successes, unfinished := map[int]int{}, 0
	for _, event := range readLog(t, server, stack) {
		switch {
		case event.Intend != nil:
			intended[event.Intend.Record.Address] = true
		case !event.Abandon.IsZero():
			delete(intended, event.Abandon)
		case event.Put != nil && intended[event.Put.Address]:
			delete(intended, event.Put.Address)
			writes[event.Put.Address.Label]++
		case event.Run != nil && event.Run.Result == "":
			unfinished++
		case event.Run != nil:
			unfinished--
			if event.Run.Result == model.Succeeded {
				for _, pull := range event.Run.Origin.PullRequests {
					successes[pull]++
				}
			}
		}
	}
	t.Logf("runs of %s that a kill cut short: %d", stack, unfinished)
	require.Empty(t, intended)
	for _, c := range changes {
		require.Equal(t, 2, writes[c.file], "writes of %s", c.file)
		require.Equal(t, 1, successes[c.pull], "applies of #%d", c.pull)
	}
}
