package state

import (
	"bytes"
	"crypto/aes"
	"crypto/cipher"
	"crypto/hkdf"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"maps"
	"path"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gocloud.dev/secrets/localsecrets"

	"github.com/trueup-iac/trueup/engine/model"
)

// The real binary wrote the sample, in test/bot's TestWriteStateSample. It stands for state that users have, so a test
// that fails here calls for a change to the code, and never to the sample.
func openSample(t *testing.T) *Store {
	return open(t, "testdata/format-1", Options{Repository: "acme/infra"})
}

func sampleAddress(kind, label string) model.Address {
	return model.Address{Stack: "App", Type: kind, Label: label}
}

func TestEveryLineOfTheSampleIsReadWhole(t *testing.T) {
	s, events := openSample(t), map[string]bool{}
	firstLines := map[string]any{
		entrySuffix: entry{}, endSuffix: entry{}, snapshotSuffix: model.StackState{}, noteSuffix: note[jsontext.Value]{},
		markerKey: marker{}, dataKeyKey: wrappedKey{}, ownKeeperKey: ownKeeper{},
	}
	survives := func(line []byte, like any) {
		value := reflect.New(reflect.TypeOf(like)).Interface()
		require.NoError(t, json.Unmarshal(line, value, eventOptions))
		again, err := encodeLine(value)
		require.NoError(t, err)
		assert.JSONEq(t, string(line), string(again))
	}
	for _, key := range slices.DeleteFunc(allKeys(t, s), func(key string) bool { return key == probeKey }) {
		first, lines, err := fetch[jsontext.Value](t.Context(), s, key)
		require.NoError(t, err)
		like, found := firstLines[key]
		if !found {
			like = firstLines[path.Ext(key)]
		}
		survives(first, like)
		for line := range bytes.Lines(lines) {
			survives(line, model.Event{})
			events[strings.Split(string(line), `"`)[1]] = true
		}
	}
	assert.ElementsMatch(t, []string{"put", "drop", "intend", "abandon", "schema", "target", "stack", "run"}, slices.Collect(maps.Keys(events)))
}

func TestTheSamplesStacks(t *testing.T) {
	s := openSample(t)
	contents, err := s.Load(t.Context())
	require.NoError(t, err)
	require.ElementsMatch(t, []string{"App", "broken", "open"}, slices.Collect(maps.Keys(contents.Stacks)))

	app := contents.Stacks["App"]
	end, err := s.findTail(t.Context(), logPrefix("App"))
	require.NoError(t, err)
	require.NotZero(t, end.snapshot)
	fromEntries, err := s.fold(t.Context(), logPrefix("App"), tail{head: end.head})
	require.NoError(t, err)
	assert.Equal(t, fromEntries, app)

	assert.Equal(t, model.Stack{Name: "App", Description: "A sample"}, app.Stack)
	assert.Equal(t, map[string]*model.Target{"here": {Label: "here", Plugin: "Local"}}, app.Targets)
	assert.Equal(t, []string{"Key"}, app.Schemas["Local::FS::EnvFile"].Fields["Variables"].IndexFields)
	assert.Equal(t, model.PatchMode, app.LastRun.Mode)
	assert.Equal(t, model.Counts{Update: 1, Delete: 1}, app.Applied.Planned)
	assert.Equal(t, model.Origin{Commit: app.LastCommit, PullRequests: []int{2}, Actor: "writer"}, app.Applied.Origin)
	assert.False(t, app.Unfinished())
	var labels []string
	for address := range app.Records {
		labels = append(labels, address.Label)
	}
	assert.ElementsMatch(t, []string{"password", "kinds", "dir", "page", "env", "a", "patched"}, labels)
	assert.EqualValues(t, 2, app.Records[sampleAddress("Local::FS::File", "a")].Revision)
	assert.Equal(t, "1", app.Records[sampleAddress("Local::FS::File", "patched")].Patch.Sent.Text("Content"))
	assert.True(t, app.Records[sampleAddress("Local::FS::File", "page")].Options.Protect)

	broken := contents.Stacks["broken"]
	assert.Empty(t, broken.Intents)
	assert.Empty(t, broken.Records)
	assert.Contains(t, broken.LastRun.Failures[0].Message, `"nowhere" does not exist`)

	intent := contents.Stacks["open"].Intents[model.Address{Stack: "open", Type: "Local::FS::File", Label: "unsure"}]
	require.NotNil(t, intent)
	assert.Equal(t, model.Create, intent.Action)
	assert.Equal(t, model.Object{"Name": model.String("unsure"), "Content": model.String("1")}, intent.Desired)
}

func TestTheSamplesValues(t *testing.T) {
	records := load(t, openSample(t), "App").Records
	assert.Equal(t, model.Object{"$name": model.Bool(true), "nothing": model.Null{}, "ratio": model.Number("0.5")},
		records[sampleAddress(model.PasswordType, "kinds")].Declared["Extra"])

	dir := model.Reference{Address: sampleAddress("Local::FS::Directory", "dir"), Property: "Path"}
	variable := func(key string, value model.Value) model.Value {
		return model.Object{"Key": model.String(key), "Value": value}
	}
	assert.Equal(t, model.List{
		variable("TOKEN", model.SecretName("TOKEN")),
		variable("PASSWORD", model.Reference{Address: sampleAddress(model.PasswordType, "password"), Property: "Value"}),
		variable("BASE64", model.Encoded{Encoding: model.Base64, Of: dir}),
		variable("JSON", model.Template{model.String(`["`), model.Encoded{Encoding: model.JSONEscape, Of: dir}, model.String(`"]`)}),
	}, records[sampleAddress("Local::FS::EnvFile", "env")].Declared["Variables"])
}

func TestTheSamplesSecretOpensAsSpecified(t *testing.T) {
	s, ctx := openSample(t), t.Context()
	bindings := load(t, s, "App").Records[sampleAddress("Local::FS::EnvFile", "env")].Bindings
	secret := bindings[len(bindings)-1].Value.(model.Secret)
	require.Equal(t, "secret:TOKEN", secret.Name)
	want := []byte(`"sample token"`)

	ring, err := s.Keyring(ctx, false)
	require.NoError(t, err)
	opened, err := ring.Open(secret.Sealed)
	require.NoError(t, err)
	assert.Equal(t, want, opened)
	assert.Equal(t, secret.Digest, ring.Digest(want))

	// The rest follows the specification's steps, without the keyring.
	own, _, err := getDocument[ownKeeper](ctx, s, ownKeeperKey)
	require.NoError(t, err)
	stored, _, err := getDocument[wrappedKey](ctx, s, dataKeyKey)
	require.NoError(t, err)
	dataKey, err := localsecrets.NewKeeper(own.Key).Decrypt(ctx, stored.Wrapped)
	require.NoError(t, err)
	keys, err := hkdf.Key(sha256.New, dataKey, nil, "trueup seal and digest", 64)
	require.NoError(t, err)
	block, err := aes.NewCipher(keys[:32])
	require.NoError(t, err)
	gcm, err := cipher.NewGCM(block)
	require.NoError(t, err)
	sealed, err := base64.StdEncoding.DecodeString(secret.Sealed)
	require.NoError(t, err)
	opened, err = gcm.Open(nil, sealed[:12], sealed[12:], nil)
	require.NoError(t, err)
	assert.Equal(t, want, opened)
	mac := hmac.New(sha256.New, keys[32:])
	mac.Write(want)
	assert.Equal(t, secret.Digest, hex.EncodeToString(mac.Sum(nil)))
}
