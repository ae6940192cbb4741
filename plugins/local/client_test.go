package local

import (
	"fmt"
	"io/fs"
	"os"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trueup-iac/trueup/engine/model"
	"github.com/trueup-iac/trueup/plugins/resource"
)

func TestTargetRootIsMadeByTheFirstWrite(t *testing.T) {
	f := openFixture(t, t.TempDir(), object("root", "out/site"), resource.WriteAccess)
	_, err := f.read(fileSchema, "a")
	expectError(t, err, resource.NotFound, `"a" does not exist`)
	_, err = f.create(fileSchema, object("Name", "a", "Directory", "etc"))
	expectError(t, err, resource.Failed, `directory "etc" does not exist`)
	assert.Empty(t, f.onDisk())

	created, err := f.create(fileSchema, object("Name", "a", "Content", "text"))
	require.NoError(t, err)
	assert.Equal(t, object("Path", "a", "Name", "a", "Content", "text", "Mode", "0644"), created.Properties)
	assert.Equal(t, []string{"out", "out/site", "out/site/a"}, f.onDisk())
}

func TestDefaultModesIgnoreTheUmask(t *testing.T) {
	f := newFixture(t)
	for _, mask := range []int{0, 0o077} {
		previous := syscall.Umask(mask)
		for schema, want := range map[*model.Schema]fs.FileMode{fileSchema: 0o644, envSchema: 0o600} {
			name := fmt.Sprint(mask, want)
			_, err := f.create(schema, object("Name", name))
			assert.NoError(t, err)
			assert.Equal(t, want, f.stat(name).Mode())
		}
		syscall.Umask(previous)
	}
}

func TestUpdateKeepsWhatWasSetByHand(t *testing.T) {
	f := newFixture(t)
	f.write("a", "old")
	if os.Geteuid() == 0 {
		require.NoError(t, os.Chown(f.path("a"), 1234, 5678))
	}
	require.NoError(t, os.Chmod(f.path("a"), 0o755|fs.ModeSetuid))
	_, ownerBefore := unixFacts(f.stat("a"))
	prior, err := f.read(fileSchema, "a")
	require.NoError(t, err)
	assert.Equal(t, "4755", prior.Properties.Text("Mode"))

	_, err = f.update(fileSchema, "a", prior.Properties.With("Content", model.String("new")))
	require.NoError(t, err)
	mode, ownerAfter := unixFacts(f.stat("a"))
	assert.Equal(t, "4755", mode.String())
	assert.Equal(t, ownerBefore, ownerAfter)
	assert.Equal(t, "new", f.text("a"))
	assert.Equal(t, []string{"a"}, f.onDisk())
}

func TestCreateOffersAdoption(t *testing.T) {
	f := newFixture(t)
	f.write("etc/a", "theirs")
	_, err := f.create(fileSchema, object("Name", "a", "Directory", "etc", "Content", "ours"))
	expectError(t, err, resource.AlreadyExists, `adopt = "etc/a"`)
	assert.Equal(t, "theirs", f.text("etc/a"))
}

func TestDeleteNamesWhatADirectoryHolds(t *testing.T) {
	f := newFixture(t)
	for i := range 12 {
		f.write(fmt.Sprintf("etc/%02d", i), "")
	}
	expectError(t, f.delete(directorySchema, "etc"), resource.InUse, `"08", "09", and 2 more`)
	assert.Len(t, f.onDisk(), 13)
}

func TestUnreadableContentIsNeitherMisreadNorOverwritten(t *testing.T) {
	f := newFixture(t)
	f.write("binary", "caf\xe9")
	f.write("large", "")
	require.NoError(t, os.Truncate(f.path("large"), maxFileBytes+1))
	for id, want := range map[string]string{"binary": "not UTF-8", "large": "limit of 16 MiB"} {
		_, err := f.read(fileSchema, id)
		expectError(t, err, resource.Failed, want)
		_, err = f.update(fileSchema, id, object("Content", "new"))
		expectError(t, err, resource.Failed, want)
	}
}

func TestOtherKindsOfEntryAreNeverFollowed(t *testing.T) {
	outside := newFixture(t)
	outside.write("config", "outside")
	f := newFixture(t)
	f.write(".git/config", "inside")
	for name, to := range map[string]string{"in": ".git", "out": outside.root, "link": ".git/config", "dangling": "new"} {
		require.NoError(t, os.Symlink(to, f.path(name)))
	}
	require.NoError(t, syscall.Mkfifo(f.path("pipe"), 0o644))
	require.NoError(t, os.Mkdir(f.path("folder"), 0o755))
	before := f.onDisk()

	for _, test := range []struct {
		id         string
		properties model.Object
		want       string
	}{
		{"link", object("Name", "link"), "symbolic link"},
		{"dangling", object("Name", "dangling"), "symbolic link"},
		{"pipe", object("Name", "pipe"), "special file"},
		{"folder", object("Name", "folder"), "is a directory"},
		{"in/config", object("Name", "new", "Directory", "in"), "symbolic link"},
		{"out/config", object("Name", "new", "Directory", "out"), "symbolic link"},
		{"pipe/config", object("Name", "new", "Directory", "pipe"), "special file"},
	} {
		_, err := f.read(fileSchema, test.id)
		expectError(t, err, resource.Failed, test.want)
		_, err = f.update(fileSchema, test.id, object("Content", "new"))
		expectError(t, err, resource.Failed, test.want)
		expectError(t, f.delete(fileSchema, test.id), resource.Failed, test.want)
		_, err = f.create(fileSchema, test.properties)
		require.ErrorContains(t, err, test.want)
	}
	_, err := openFixture(t, f.root, object("root", "in"), resource.WriteAccess).read(fileSchema, "config")
	expectError(t, err, resource.Failed, "symbolic link")

	assert.Equal(t, before, f.onDisk())
	assert.Equal(t, "inside", f.text(".git/config"))
	assert.Equal(t, []string{"config"}, outside.onDisk())
	assert.Equal(t, "outside", outside.text("config"))
}

func TestNativeIDsAreConfined(t *testing.T) {
	f := openFixture(t, t.TempDir(), object("root", "out"), resource.WriteAccess)
	f.write("sibling", "")
	f.write("out/.git/config", "")
	for id, want := range map[string]string{
		"../sibling": "outside", f.path("sibling"): "relative", ".git/config": "reserved", ".": "does not name", "": "does not name",
	} {
		_, err := f.read(fileSchema, id)
		expectError(t, err, resource.Invalid, want)
		expectError(t, f.delete(fileSchema, id), resource.Invalid, want)
	}
}

func TestReadAccessChangesNothing(t *testing.T) {
	f := openFixture(t, t.TempDir(), nil, resource.ReadAccess)
	f.write("a", "old")
	_, err := f.create(fileSchema, object("Name", "b"))
	expectError(t, err, resource.Denied, "reading only")
	_, err = f.update(fileSchema, "a", object("Content", "new"))
	expectError(t, err, resource.Denied, "reading only")
	expectError(t, f.delete(fileSchema, "a"), resource.Denied, "reading only")
}

func TestListOffersEachEntryAsOneType(t *testing.T) {
	f := newFixture(t)
	for _, name := range []string{"a", ".env", ".env.test", "b.env", "etc/c", ".git/config", ".trueup/key", ".trueup-1"} {
		f.write(name, "")
	}
	require.NoError(t, os.Symlink("a", f.path("link")))
	list := func(schema *model.Schema, parent string) []string {
		page, err := f.List(t.Context(), &resource.ListRequest{Schema: schema, AdditionalProperties: map[string]string{"Directory": parent}})
		require.NoError(t, err)
		return page.NativeIDs
	}
	assert.Equal(t, []string{"etc"}, list(directorySchema, ""))
	assert.Equal(t, []string{"a"}, list(fileSchema, ""))
	assert.Equal(t, []string{".env", ".env.test", "b.env"}, list(envSchema, ""))
	assert.Equal(t, []string{"etc/c"}, list(fileSchema, "etc"))
	assert.Empty(t, list(fileSchema, "gone"))
}
