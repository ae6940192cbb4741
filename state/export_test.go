package state

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trueup-iac/trueup/engine/model"
)

// skewed lists the log of "to" before that of "from", with something happening in between.
type skewed struct {
	objects
	listed  chan struct{}
	between func()
}

func (s skewed) walk(ctx context.Context, prefix string, visit func(string) bool) error {
	switch prefix {
	case logPrefix("to"):
		defer func() { s.listed <- struct{}{} }()
	case logPrefix("from"):
		<-s.listed
		s.between()
	}
	return s.objects.walk(ctx, prefix, visit)
}

func TestExportLosesNothingThatMovesBetweenStacks(t *testing.T) {
	for moveAt := range 4 {
		t.Run(fmt.Sprint("listing ", moveAt), func(t *testing.T) {
			url := memURL()
			applying, exporting := open(t, url, Options{}), open(t, url, Options{})
			apply(t, applying, "from", put("from", 1))
			from, to := begin(t, applying, "from"), begin(t, applying, "to")
			listings := 0
			exporting.objects = skewed{exporting.objects, make(chan struct{}, 1), func() {
				if listings++; listings == moveAt+1 {
					assert.NoError(t, to.Append(put("to", 1)))
					assert.NoError(t, from.Append(model.Event{Drop: address("from", 1)}))
				}
			}}

			var backup bytes.Buffer
			_, err := exporting.Export(t.Context(), &backup, nil)
			require.NoError(t, err)
			restored := open(t, memURL(), Options{})
			_, err = restored.Import(t.Context(), bytes.NewReader(backup.Bytes()), ImportOptions{})
			require.NoError(t, err)
			require.Equal(t, 1, len(load(t, restored, "from").Records)+len(load(t, restored, "to").Records))
		})
	}
}

func exported(t *testing.T, s *Store) *bytes.Reader {
	var backup bytes.Buffer
	_, err := s.Export(t.Context(), &backup, nil)
	require.NoError(t, err)
	return bytes.NewReader(backup.Bytes())
}

func TestImportOverALogThatLostItsEndIsNoRestore(t *testing.T) {
	s, ctx, log := open(t, memURL(), Options{}), t.Context(), logPrefix("net")
	apply(t, s, "net")
	backup := exported(t, s)
	apply(t, s, "net", put("net", 0))
	for position := uint64(3); position <= 5; position++ {
		require.NoError(t, s.remove(ctx, logKey(log, position, entrySuffix)))
	}
	importing := func(s *Store, options ImportOptions) error {
		_, err := s.Import(ctx, io.NewSectionReader(backup, 0, backup.Size()), options)
		return err
	}
	require.ErrorContains(t, importing(s, ImportOptions{UpToDate: true}), "import into an empty")
	// Success would promise that creates are asked about, and here they would not be.
	require.NoError(t, s.remove(ctx, endKey(log, 5)))
	require.ErrorContains(t, importing(s, ImportOptions{}), "import into an empty")

	empty := open(t, memURL(), Options{})
	require.NoError(t, importing(empty, ImportOptions{}))
	require.NoError(t, importing(empty, ImportOptions{}))
	assert.Contains(t, allKeys(t, empty), endKey(log, 2))
	assert.NotContains(t, allKeys(t, empty), endKey(log, 5))
}
