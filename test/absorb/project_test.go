package absorb

import (
	"context"
	"io/fs"
	"os"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/require"

	"github.com/trueup-iac/trueup/engine/forma"
	"github.com/trueup-iac/trueup/engine/model"
	"github.com/trueup-iac/trueup/engine/source"
	"github.com/trueup-iac/trueup/plugins/local"
)

const (
	imports = "import \"@formae/formae.pkl\"\nimport \"@mem/mem.pkl\"\n"
	header  = "amends \"@formae/forma.pkl\"\n" + imports
	setting = `new formae.Stack { label = "app" }; new formae.Target { label = "north"; config = new mem.Config { region = "north" } }`
)

// project is a set of files and the editor for them.
type project struct {
	t           *testing.T
	files       fstest.MapFS
	editor      source.Editor
	evaluations int
}

func newProject(t *testing.T, files map[string]string) *project {
	t.Helper()
	evaluator := forma.NewEvaluator(forma.Options{Packages: map[string]fs.FS{
		"mem": os.DirFS("../engine/testdata/mem"), "local": local.Package(),
	}})
	t.Cleanup(func() { require.NoError(t, evaluator.Close()) })
	p := &project{t: t, files: fstest.MapFS{}}
	for name, text := range files {
		p.write(name, text)
	}
	p.editor.Evaluate = func(ctx context.Context, tree fs.FS) (*model.Forma, error) {
		p.evaluations++
		found, err := forma.Find(tree)
		if err != nil {
			return nil, err
		}
		return evaluator.Evaluate(ctx, tree, found)
	}
	return p
}

// withForma returns a project of one file. SETTING in the code stands for a stack and a target.
func withForma(t *testing.T, code string) *project {
	t.Helper()
	t.Parallel()
	return newProject(t, map[string]string{"main.pkl": expand(code)})
}

func expand(code string) string { return header + strings.ReplaceAll(code, "SETTING", setting) }

func (p *project) write(name, text string) { p.files[name] = &fstest.MapFile{Data: []byte(text)} }
func (p *project) read(name string) string { return string(p.files[name].Data) }

func (p *project) declare() *model.Forma {
	p.t.Helper()
	declared, err := p.editor.Declare(p.t.Context(), p.files)
	require.NoError(p.t, err)
	return declared
}

// absorb writes the edits, and returns the guidance.
func (p *project) absorb(absorptions ...model.Absorption) []model.Guidance {
	p.t.Helper()
	edits, err := p.editor.Absorb(p.t.Context(), p.files, absorptions)
	require.NoError(p.t, err)
	for name, data := range edits.Files {
		p.write(name, string(data))
	}
	return edits.Manual
}

// change returns the absorption that gives the first resource with a label some properties, written as JSON. A null
// takes a property out, and no JSON the resource.
func (p *project) change(label, properties string) model.Absorption {
	p.t.Helper()
	for _, resource := range p.declare().Resources {
		if resource.Address.Label == label {
			return changed(p.t, resource, properties)
		}
	}
	p.t.Fatalf("no resource is labelled %q", label)
	return model.Absorption{}
}

func changed(t *testing.T, resource *model.Resource, properties string) model.Absorption {
	t.Helper()
	a := model.Absorption{Address: resource.Address, Schema: resource.Schema, Before: resource.Properties}
	if properties == "" {
		return a
	}
	parsed, err := model.ParseJSON([]byte(properties))
	require.NoError(t, err)
	a.After = a.Before
	for name, value := range parsed.(model.Object) {
		if value == (model.Null{}) {
			value = nil
		}
		a.After = a.After.With(name, value)
	}
	return a
}
