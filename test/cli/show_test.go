package cli

import (
	"os"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/trueup-iac/trueup/engine/model"
)

func localAddress(class, label string) model.Address {
	return model.Address{Stack: "app", Type: "Local::FS::" + class, Label: label}
}

func TestShowResourcesAndRuns(t *testing.T) {
	p := newProject(t)
	kept := `new fs.File { label = "kept"; name = "kept.txt"; content = "\u{1b}[2J\n::error::x"; protect = true }`
	p.declare(site("v1", "hello"), kept)
	p.apply()

	records := p.recall("show", "PAGE", "app/Local::FS::Directory/dir", "kept").Records
	require.Len(t, records, 3)
	dir, page := records[0], records[2]
	require.True(t, records[1].Options.Protect)
	require.Equal(t, []string{"v1/index.html", "here"}, []string{page.NativeID, page.Target.Label})
	require.Contains(t, string(page.Declared["Directory"]), "$ref")
	require.JSONEq(t, `"v1"`, string(page.Observed["Directory"]))
	require.Equal(t, []model.Address{dir.Address}, page.Uses)
	require.Equal(t, []model.Address{page.Address}, dir.UsedBy)
	printed := p.MustRun("show", "all", "app@1").Stdout
	require.Regexp(t, `id +v1/index.html\n +target +here: Local`, printed)
	require.NotRegexp(t, `(?m)\x1b|^\s*::`, printed)

	p.declare(site("v2", "bye"), kept, file("taken", "1"))
	p.Write("taken.txt", "somebody else's")
	require.Equal(t, 1, p.Run("apply", "--yes").Status)
	failed := p.recall("show", p.recall("history").Runs[0].ID)
	require.Equal(t, "failed", failed.Runs[0].Result)
	require.Equal(t, []string{"replace app/dir", "replace app/page hello>bye"}, failed.story())
	require.Equal(t, "taken", failed.Runs[0].Failures[0].Address.Label)
	require.Len(t, p.recall("history", "taken").Runs[0].Failures, 1)
	require.Empty(t, p.recall("history", "page").Runs[0].Failures)

	require.ErrorContains(t, p.json("show").Errors, "say what to show")
	require.ErrorContains(t, p.json("show", "app@999").Errors, "no run app@999")
	require.ErrorContains(t, p.json("show", "").Errors, "is not the address")
	require.NoError(t, os.Remove(p.Path("taken.txt")))
	p.Write("other.pkl", forma("other", file("page", "1")))
	p.apply()
	require.ErrorContains(t, p.json("show", "page").Errors, "could mean any of")
}

func TestShowAndHistoryNeedNoKeeperAndKeepSecrets(t *testing.T) {
	p := newProject(t)
	p.declare(file("a", "hunter2-at-first-in-clear"))
	p.apply()
	p.declare(`new fs.File { label = "a"; name = "a.txt"; content = formae.secret("TOKEN") }`)
	for _, token := range []string{"hunter2-one", "hunter2-two"} {
		p.Env = []string{"TRUEUP_SECRET_TOKEN=" + token}
		p.apply()
	}
	require.NoError(t, os.Rename(p.Path(".trueup/state/meta/keeper.json"), p.Path("keeper.json")))

	var printed string
	for _, args := range [][]string{{"show", "a", "app@1"}, {"history", "a"}} {
		printed += p.MustRun(args...).String() + p.MustRun(append(args, "-o", "json")...).String()
	}
	require.Contains(t, printed, "(secret)")
	require.NotRegexp(t, "hunter2|digest|sealed", printed)
	require.Equal(t, "Content", p.recall("history", "a").Runs[0].Changes[0].Properties[0].Path)

	require.NoError(t, os.Rename(p.Path("keeper.json"), p.Path(".trueup/state/meta/keeper.json")))
	p.declare()
	p.apply()
	require.NotContains(t, p.MustRun("history", "a").Stdout, "hunter2")
}
