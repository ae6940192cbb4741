package local

import (
	"crypto/rand"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trueup-iac/trueup/engine/model"
	"github.com/trueup-iac/trueup/plugins/resource"
)

var (
	directorySchema = &model.Schema{Type: "Local::FS::Directory", Discoverable: true}
	fileSchema      = &model.Schema{Type: "Local::FS::File", Discoverable: true}
	envSchema       = &model.Schema{Type: "Local::FS::EnvFile", Discoverable: true}
)

// fixture is a target in a folder of its own.
type fixture struct {
	resource.Client
	t    testing.TB
	root string
}

func newFixture(t testing.TB) *fixture {
	return openFixture(t, t.TempDir(), nil, resource.WriteAccess)
}

func openFixture(t testing.TB, root string, config model.Object, access resource.Access) *fixture {
	client, err := New(root).Open(t.Context(), config, access)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, client.Close()) })
	return &fixture{Client: client, t: t, root: root}
}

// object builds properties from names and texts in turn.
func object(pairs ...string) model.Object {
	properties := model.Object{}
	for i := 0; i < len(pairs); i += 2 {
		properties[pairs[i]] = model.String(pairs[i+1])
	}
	return properties
}

func variables(pairs ...string) model.List {
	list := model.List{}
	for i := 0; i < len(pairs); i += 2 {
		list = append(list, object("Key", pairs[i], "Value", pairs[i+1]))
	}
	return list
}

func newToken() string {
	var token [16]byte
	rand.Read(token[:])
	return fmt.Sprintf("%x", token)
}

func (f *fixture) create(schema *model.Schema, properties model.Object) (*resource.Result, error) {
	return f.Create(f.t.Context(), &resource.CreateRequest{Schema: schema, Properties: properties, Token: newToken()})
}

func (f *fixture) read(schema *model.Schema, id string) (*resource.Result, error) {
	return f.Read(f.t.Context(), &resource.ReadRequest{Schema: schema, NativeID: id})
}

func (f *fixture) update(schema *model.Schema, id string, desired model.Object) (*resource.Result, error) {
	return f.Update(f.t.Context(), &resource.UpdateRequest{Schema: schema, NativeID: id, Desired: desired, Token: newToken()})
}

func (f *fixture) delete(schema *model.Schema, id string) error {
	return f.Delete(f.t.Context(), &resource.DeleteRequest{Schema: schema, NativeID: id, Token: newToken()})
}

func (f *fixture) path(name string) string { return filepath.Join(f.root, name) }

func (f *fixture) write(name, text string) {
	require.NoError(f.t, os.MkdirAll(filepath.Dir(f.path(name)), 0o755))
	require.NoError(f.t, os.WriteFile(f.path(name), []byte(text), 0o644))
}

func (f *fixture) text(name string) string {
	text, err := os.ReadFile(f.path(name))
	require.NoError(f.t, err)
	return string(text)
}

func (f *fixture) stat(name string) fs.FileInfo {
	info, err := os.Lstat(f.path(name))
	require.NoError(f.t, err)
	return info
}

// onDisk returns every path below the root.
func (f *fixture) onDisk() []string {
	var paths []string
	require.NoError(f.t, fs.WalkDir(os.DirFS(f.root), ".", func(name string, _ fs.DirEntry, err error) error {
		paths = append(paths, name)
		return err
	}))
	return paths[1:]
}

func expectError(t *testing.T, err error, code resource.Code, text string) {
	t.Helper()
	require.ErrorContains(t, err, text)
	assert.Equal(t, code, resource.CodeOf(err), "%v", err)
}
