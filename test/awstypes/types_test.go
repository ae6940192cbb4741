package awstypes

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/trueup-iac/trueup/test/fakeaws"
)

// batchSize keeps one evaluation well within its time limit, and the number of processes small.
const batchSize = 125

func TestEveryTypeIsCreatedUpdatedAndDeleted(t *testing.T) {
	types := fakeaws.RealSchemas(t)
	var specimens []*specimen
	for _, name := range types.Names() {
		if schema := types.Type(name); schema.Manageable() {
			specimens = append(specimens, newSpecimen(schema))
		}
	}
	assert.Len(t, specimens, 1484)

	t.Cleanup(func() { logCounts(t, specimens) })
	for some := range slices.Chunk(specimens, batchSize) {
		t.Run("from "+some[0].TypeName, func(t *testing.T) {
			t.Parallel()
			live(t, types, some)
			for _, s := range some {
				judge(t, s)
			}
		})
	}
}

func judge(t *testing.T, s *specimen) {
	switch {
	case s.failure != "":
		t.Errorf("%s: %s", s.TypeName, s.failure)
	case s.updated != (s.second != nil):
		t.Errorf("%s: update sent: %t, update declared: %t", s.TypeName, s.updated, s.second != nil)
	}
}

func logCounts(t *testing.T, specimens []*specimen) {
	count := func(holds func(*specimen) bool) (n int) {
		for _, s := range specimens {
			if holds(s) {
				n++
			}
		}
		return n
	}
	t.Logf("%d types: %d created, %d updated, %d with no update handler, %d with nothing to update, %d deleted, %d failed",
		len(specimens),
		count(func(s *specimen) bool { return s.created }),
		count(func(s *specimen) bool { return s.updated }),
		count(func(s *specimen) bool { return !s.Can("update") }),
		count(func(s *specimen) bool { return s.Can("update") && s.second == nil }),
		count(func(s *specimen) bool { return s.deleted }),
		count(func(s *specimen) bool { return s.failure != "" }))
}
