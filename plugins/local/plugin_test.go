package local

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trueup-iac/trueup/engine/model"
	"github.com/trueup-iac/trueup/plugins/resource"
)

func TestPreviewAndCreateRefuseAlike(t *testing.T) {
	env := func(list model.List) model.Object { return object("Name", "a").With("Variables", list) }
	for _, test := range []struct {
		schema     *model.Schema
		properties model.Object
		want       string
	}{
		{fileSchema, object("Name", ""), "does not name a file"},
		{fileSchema, object("Name", ".."), "does not name a file"},
		{fileSchema, object("Name", "a/b"), "one path element"},
		{fileSchema, object("Name", "a\n"), "control characters"},
		{fileSchema, object("Name", strings.Repeat("a", 256)), "limit of 255 bytes"},
		{directorySchema, object("Name", ".GIT"), "reserved"},
		{directorySchema, object("Name", ".g\u200cit"), "reserved"},
		{fileSchema, object("Name", ".trueup-1"), "reserved"},
		{fileSchema, object("Name", "a", "Directory", "b/.TrueUp/c"), "reserved"},
		{fileSchema, object("Name", "a", "Directory", "./b"), `must be written "b"`},
		{fileSchema, object("Name", "a", "Directory", "b//c/"), `must be written "b/c"`},
		{fileSchema, object("Name", "a", "Directory", ""), "leave directory out"},
		{fileSchema, object("Name", "a", "Directory", "."), "leave directory out"},
		{fileSchema, object("Name", "a", "Directory", "b/../../c"), "outside the root"},
		{fileSchema, object("Name", "a", "Directory", "/b"), "relative"},
		{fileSchema, object("Name", "a", "Directory", strings.Repeat("b/", 2048)+"c"), "limit of 4096 bytes"},
		{fileSchema, object("Name", "a", "Mode", "644"), "four octal digits"},
		{fileSchema, object("Name", "a", "Mode", "4755"), "four octal digits"},
		{fileSchema, object("Name", "a", "Mode", "0200"), "four octal digits"},
		{fileSchema, object("Name", "a", "Content", "\xff"), "not UTF-8"},
		{fileSchema, object("Name", "a", "Content", strings.Repeat("a", maxFileBytes+1)), "limit of 16 MiB"},
		{envSchema, env(variables("A", "1", "B;C", "2")), `variable 2: key "B;C"`},
		{envSchema, env(variables("A", "1", "A", "2")), "declared twice"},
		{envSchema, env(variables("A", "\x00")), "NUL"},
		{envSchema, env(model.List{object("Key", "A")}), "needs a key and a value"},
		{&model.Schema{Type: "Local::FS::Pipe"}, object("Name", "a"), "no type"},
	} {
		t.Run(test.want, func(t *testing.T) {
			f := openFixture(t, t.TempDir(), object("root", "out"), resource.WriteAccess)
			_, err := New(f.root).Preview(test.schema.Type, test.properties)
			expectError(t, err, resource.Invalid, test.want)
			_, err = f.create(test.schema, test.properties)
			expectError(t, err, resource.Invalid, test.want)
			assert.Empty(t, f.onDisk())
		})
	}
}

func TestPreviewOfValuesThatAreNotKnown(t *testing.T) {
	plugin := New("absent")
	secret := model.Secret{Name: "KEY"}

	outputs, err := plugin.Preview(envSchema.Type, object("Name", "a", "Directory", "b").With("Variables", model.List{
		model.Unknown{},
		model.Object{"Key": model.Unknown{}, "Value": secret},
		model.Object{"Key": model.Unknown{}, "Value": model.Unknown{}},
	}))
	require.NoError(t, err)
	assert.Equal(t, object("Path", "b/a"), outputs)

	outputs, err = plugin.Preview(fileSchema.Type, object("Name", "a").With("Directory", model.Unknown{}))
	require.NoError(t, err)
	assert.Empty(t, outputs)

	_, err = plugin.Preview(fileSchema.Type, object("Name", "a/b").With("Directory", model.Unknown{}))
	expectError(t, err, resource.Invalid, "one path element")
	_, err = plugin.Preview(fileSchema.Type, model.Object{"Name": secret})
	expectError(t, err, resource.Invalid, "cannot hold a secret")
}

func TestLocate(t *testing.T) {
	locate := func(config model.Object) model.Location {
		location, err := New("absent").Locate(config)
		require.NoError(t, err)
		return location
	}
	assert.True(t, locate(object("root", "./out/")).SamePlace(locate(object("root", "out"))))
	assert.True(t, locate(nil).SamePlace(locate(object("root", "."))))
	assert.False(t, locate(nil).SamePlace(locate(object("root", "out"))))

	for root, want := range map[string]string{"/out": "relative", "../out": "outside", ".git/hooks": "reserved"} {
		_, err := New("absent").Locate(object("root", root))
		expectError(t, err, resource.Invalid, want)
	}
}

func TestMissingPluginRootIsNotAnEmptyTarget(t *testing.T) {
	_, err := New(filepath.Join(t.TempDir(), "typo")).Open(t.Context(), nil, resource.ReadAccess)
	expectError(t, err, resource.Failed, "--local-root")
}
