package state

import (
	"io"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trueup-iac/trueup/engine/model"
)

// The real binary wrote it, in test/cli's TestWriteBackupSample. Like the sample, it is never changed to suit the code.
func TestTheSampleBackupIsImported(t *testing.T) {
	sample, ctx := openSample(t), t.Context()
	options := ImportOptions{UpToDate: true}
	_, err := sample.Export(ctx, io.Discard, func(keeper string) error { options.OldKeeper = keeper; return nil })
	require.NoError(t, err)
	file, err := os.Open("testdata/format-1.tgz")
	require.NoError(t, err)
	defer func() { _ = file.Close() }()

	s := open(t, fileURL(t), Options{})
	backup, err := s.Import(ctx, file, options)
	require.NoError(t, err)
	assert.Equal(t, "acme/infra", backup.Repository)
	assert.True(t, backup.Secrets)
	assert.Equal(t, load(t, sample, "App"), load(t, s, "App"))
	assert.Equal(t, []string{"base"}, load(t, s, "app").LastRun.Uses)

	restored, err := s.Restoration(ctx)
	require.NoError(t, err)
	assert.NotZero(t, restored.Taken)
	assert.WithinRange(t, restored.Imported, restored.Taken, backup.Taken)

	base := load(t, s, "base")
	forget, err := s.History(base).Next(ctx)
	require.NoError(t, err)
	assert.Equal(t, model.ForgetMode, forget.Mode)
	assert.Equal(t, []model.Event{{Drop: model.Address{Stack: "base", Type: "Local::FS::File", Label: "forgotten"}}}, forget.Events)
	assert.Equal(t, model.Reconcile, base.LastRun.Mode)
}
