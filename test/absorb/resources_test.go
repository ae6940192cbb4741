package absorb

import (
	"fmt"
	"io/fs"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/require"

	"github.com/trueup-iac/trueup/engine/model"
	"github.com/trueup-iac/trueup/engine/source"
)

const (
	localA = "/// The first.\nlocal a = new mem.Thing { label = \"a\" }\n\n"
	userB  = "  new mem.Thing { label = \"b\"; note = a.res.id }\n"
	pair   = "\n" + localA + "forma {\n  SETTING\n  a\n" + userB + "}\n"
)

func TestAResourceIsRemovedOnceNothingRefersToIt(t *testing.T) {
	p := withForma(t, pair)
	guidance := p.absorb(p.change("a", ""))
	require.Equal(t, "No edit was made: app/Mem::Test::Thing/b still refers to it.", guidance[0].Reason)
	require.Equal(t, "main.pkl:6", guidance[0].Position.String())
	require.Equal(t, expand(pair), p.read("main.pkl"))

	require.Empty(t, p.absorb(p.change("a", ""), p.change("b", "")))
	require.Equal(t, expand("\nforma {\n  SETTING\n}\n"), p.read("main.pkl"))
}

func TestAResourceOfALoopIsFilteredOut(t *testing.T) {
	p := withForma(t, loop)
	require.Empty(t, p.absorb(p.change("web-1", "")))
	require.Empty(t, p.absorb(p.change("web-2", `{"Count":2}`)))
	require.Empty(t, p.declare().Warnings)
	require.Empty(t, p.absorb(p.change("web-2", "")))
	require.Equal(t, expand(strings.Replace(loop, "forma {", "forma = (super.forma) {", 1)+`.toList()
  .filter((it) -> !(it is mem.Thing && it.label == "web-1"))
  .filter((it) -> !(it is mem.Thing && it.label == "web-2"))
  .toListing()`), p.read("main.pkl"))
}

func TestAResourceIsAddedWithWhatItNeeds(t *testing.T) {
	t.Parallel()
	const (
		top     = "amends \"@formae/forma.pkl\"\nimport \"lib.pkl\" // all of it\n"
		members = "local mem = 1\nforma {\n  ...lib.all\n"
	)
	p := newProject(t, map[string]string{"main.pkl": top + members + "}\n", "lib.pkl": imports + `all = new Listing { ` + setting + `
		new formae.Stack { label = "b" }; new formae.Target { label = "south"; config = new mem.Config { region = "south" } }
		new mem.Thing { label = "a"; stack = "app"; target = "north" } }`})
	added := p.change("a", "")
	added.After = model.Object{"Note": model.Reference{Address: added.Address, Property: "Id"}, "Password": model.SecretName("S")}
	added.Address.Label, added.Before, added.Target = "new", nil, "south"
	require.Empty(t, p.absorb(added))
	require.Equal(t, top+"import \"@formae/formae.pkl\"\nimport \"@mem/mem.pkl\" as memModule\n"+members+`  new memModule.Thing {
    label = "new"
    stack = "app"
    target = "south"
    note = new memModule.Thing { label = "a"; stack = "app" }.res.id
    password = formae.secret("S")
  }
}
`, p.read("main.pkl"))
}

func TestWhatCannotBeWrittenGetsGuidanceAndTheRestIsEdited(t *testing.T) {
	const code = `forma { SETTING; for (n in List("b", "c", "d")) { new mem.Thing { label = n } }; new mem.Thing { label = "a"; count = 1 } }`
	p := withForma(t, code)
	secret := p.change("a", `{"Count":2}`)
	secret.Secret = []model.Drift{{Path: model.PathTo("Password")}}
	guidance := p.absorb(secret, p.change("b", `{"Note":"\ufdd0"}`), p.change("c", `{"Count":"many"}`), p.change("d", `{"Password":"hunter2"}`))
	require.Equal(t, expand(strings.Replace(code, "count = 1", "count = 2", 1)), p.read("main.pkl"))
	require.Len(t, guidance, 4)
	require.Contains(t, guidance[0].Instruction, "new value of Password")
	require.Contains(t, guidance[1].Reason, "U+FDD0")
	require.Contains(t, guidance[2].Reason, "does not evaluate")
	require.Equal(t, `count = "many"`, guidance[2].Snippet)
	require.NotContains(t, fmt.Sprint(guidance), "hunter2")
}

func TestAThousandChangesTakeTwoEvaluations(t *testing.T) {
	var code strings.Builder
	for i := range 900 {
		fmt.Fprintf(&code, "new mem.Thing { label = \"t%d\"; count = 1 }\n", i)
	}
	p := withForma(t, "forma {\nSETTING\n"+code.String()+`for (n in IntSeq(1, 100)) { new mem.Thing { label = "\(n)" } } }`)
	var absorptions []model.Absorption
	for _, resource := range p.declare().Resources {
		absorptions = append(absorptions, changed(t, resource, `{"Count":2}`))
	}
	p.evaluations = 0
	require.Empty(t, p.absorb(absorptions...))
	require.Equal(t, 2, p.evaluations)
	require.Equal(t, 1000, strings.Count(p.read("main.pkl"), "count = 2"))
}

func TestAnOverlayKeepsLinksAndListsNewFiles(t *testing.T) {
	tree := source.Overlay(fstest.MapFS{"a.pkl": {}, "link": {Mode: fs.ModeSymlink, Data: []byte("../out")}},
		map[string][]byte{"a.pkl": []byte("edited"), "new/b.pkl": nil})
	data, err := fs.ReadFile(tree, "a.pkl")
	require.NoError(t, err)
	require.Equal(t, "edited", string(data))
	target, err := fs.ReadLink(tree, "link")
	require.NoError(t, err)
	require.Equal(t, "../out", target)
	names, err := fs.Glob(tree, "*")
	require.NoError(t, err)
	require.Equal(t, []string{"a.pkl", "link", "new"}, names)
}
