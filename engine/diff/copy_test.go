package diff_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/trueup-iac/trueup/engine/diff"
	"github.com/trueup-iac/trueup/engine/model"
)

func TestCopyingKeyedEntries(t *testing.T) {
	parse := func(text string) model.Object {
		value, err := model.ParseJSON([]byte(text))
		require.NoError(t, err)
		object, _ := value.(model.Object)
		return object
	}
	at := func(key string, fields ...string) model.Path {
		return append(model.Path{{Field: "T"}, {Key: model.Object{"K": model.String(key)}}}, model.PathTo(fields...)...)
	}
	for name, c := range map[string]struct {
		into, from, want string
		paths            []model.Path
	}{
		"changed, removed and added at once": {
			`{"T":[{"K":"a","V":1},{"K":"b"},{"K":"c","V":1}]}`, `{"T":[{"K":"d"},{"K":"c","V":2},{"K":"a","V":2}]}`,
			`{"T":[{"K":"a","V":2},{"K":"c","V":1},{"K":"d"}]}`, []model.Path{at("b"), at("a", "V"), at("d")},
		},
		"two fields of a missing entry": {
			`{}`, `{"T":[{"K":"a","V":1,"W":2,"X":3}]}`, `{"T":[{"K":"a","V":1,"W":2}]}`, []model.Path{at("a", "V"), at("a", "W")},
		},
		"absent stays absent":  {`{"T":[{"K":"a"}]}`, `{}`, `{}`, []model.Path{at("a")}},
		"empty stays empty":    {`{"T":[{"K":"a"}]}`, `{"T":[]}`, `{"T":[]}`, []model.Path{at("a")}},
		"neither has an entry": {`{}`, `{"T":[]}`, `{}`, []model.Path{at("a", "V")}},
	} {
		into, from := parse(c.into), parse(c.from)
		copied := diff.Copy(into, from, c.paths)
		require.Equal(t, parse(c.want), copied, name)
		require.Equal(t, parse(c.into), into, name)
		index := diff.NewIndex(copied)
		for _, path := range c.paths {
			require.Equal(t, path.Get(from), index.Get(path), name)
		}
	}
}
