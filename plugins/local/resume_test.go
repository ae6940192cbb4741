package local

import (
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trueup-iac/trueup/engine/model"
	"github.com/trueup-iac/trueup/plugins/resource"
)

// interrupted is a create of "a" whose steps a test takes one by one.
type interrupted struct {
	*fixture
	parent  folder
	attempt attempt
}

func (i interrupted) scratch() {
	require.NoError(i.t, i.parent.writeScratch(i.attempt, file{mode: 0o644}))
}
func (i interrupted) link()  { require.NoError(i.t, i.parent.Link(i.attempt.scratch, "a")) }
func (i interrupted) mkdir() { require.NoError(i.t, i.parent.Mkdir("a", 0o755)) }
func (i interrupted) stamp() { require.NoError(i.t, i.attempt.stamp(i.parent, "a")) }
func (i interrupted) fill()  { i.write("a/theirs", ""); i.age(time.Second) }
func (i interrupted) edit()  { i.write("a", ""); i.age(time.Second) }
func (i interrupted) old()   { i.age(-time.Minute) }

func (i interrupted) age(by time.Duration) {
	require.NoError(i.t, os.Chtimes(i.path("a"), time.Time{}, time.Now().Add(by).Truncate(time.Millisecond)))
}

func TestResumeAfterEachStepOfACreate(t *testing.T) {
	type steps = []func(interrupted)
	scratch, link, mkdir, stamp := interrupted.scratch, interrupted.link, interrupted.mkdir, interrupted.stamp
	for name, test := range map[string]struct {
		schema *model.Schema
		steps  steps
		want   resource.Code
		left   []string
	}{
		"file written":          {fileSchema, steps{scratch}, resource.NotFound, nil},
		"file linked":           {fileSchema, steps{scratch, link}, "", []string{"a"}},
		"file edited since":     {fileSchema, steps{scratch, link, interrupted.edit}, resource.OutcomeUnknown, []string{"a"}},
		"equal file came later": {fileSchema, steps{interrupted.edit}, resource.OutcomeUnknown, []string{"a"}},
		"equal file was there":  {fileSchema, steps{interrupted.edit, interrupted.old}, resource.NotFound, []string{"a"}},
		"directory came later":  {fileSchema, steps{scratch, mkdir}, resource.NotFound, []string{"a"}},
		"directory announced":   {directorySchema, steps{scratch}, resource.NotFound, nil},
		"directory made":        {directorySchema, steps{scratch, mkdir}, "", []string{"a"}},
		"directory stamped":     {directorySchema, steps{scratch, mkdir, stamp}, "", []string{"a"}},
		"directory was there":   {directorySchema, steps{mkdir, interrupted.old}, resource.NotFound, []string{"a"}},
		"directory filled since": {
			directorySchema, steps{scratch, mkdir, interrupted.fill}, resource.OutcomeUnknown, []string{"a", "a/theirs"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			request := &resource.ResumeRequest{
				Schema: test.schema, Action: model.Create, Properties: object("Name", "a"), Token: newToken(), Started: time.Now(),
			}
			for _, step := range test.steps {
				step(interrupted{f, folder{Root: f.Client.(*client).tree.root}, newAttempt(request.Token, "a")})
			}
			before := f.onDisk()
			reader := openFixture(t, f.root, nil, resource.ReadAccess)
			for _, client := range []*fixture{reader, f, f} {
				_, err := client.Resume(t.Context(), request)
				assert.Equal(t, test.want, resource.CodeOf(err), "%v", err)
				if client == reader {
					assert.Equal(t, before, f.onDisk())
				}
			}
			assert.ElementsMatch(t, test.left, f.onDisk())
		})
	}
}

func TestResumeClearsAwayAnInterruptedUpdate(t *testing.T) {
	f := newFixture(t)
	f.write("a", "old")
	token := newToken()
	f.write(newAttempt(token, "a").scratch, "ne")

	result, err := f.Resume(t.Context(), &resource.ResumeRequest{Schema: fileSchema, Action: model.Update, NativeID: "a", Token: token})
	require.NoError(t, err)
	assert.Equal(t, "old", result.Properties.Text("Content"))
	assert.Equal(t, []string{"a"}, f.onDisk())
}
