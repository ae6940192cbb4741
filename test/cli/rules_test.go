package cli

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/trueup-iac/trueup/test/rig"
)

func TestTheRulesSayWhichFilesAreFormae(t *testing.T) {
	t.Parallel()
	project := rig.NewProject(t)
	for _, name := range []string{"live", "draft"} {
		project.Write(name+".pkl", `amends "@formae/forma.pkl"
import "@formae/formae.pkl"
import "@local/fs.pkl"
forma {
  new formae.Stack { label = "`+name+`" }
  new formae.Target { label = "here"; config = new fs.Config {} }
  new fs.File { label = "f"; name = "`+name+`.txt"; content = "1" }
}`)
	}
	project.Write("trueup.pkl", "amends \"@formae/rules.pkl\"\nfiles { \"l*.pkl\"; \"infar/*.pkl\" }\n")
	require.Contains(t, project.MustRun("apply", "--yes").String(), `trueup.pkl:2: the glob "infar/*.pkl" selects no forma`)
	require.True(t, project.Exists("live.txt"))
	require.False(t, project.Exists("draft.txt"))
	project.MustRun("simulate", "--detailed-exitcode")

	require.Equal(t, 2, project.Run("simulate", "--detailed-exitcode", "draft.pkl", "trueup.pkl").Status)
	require.Contains(t, project.Run("simulate", "trueup.pkl").String(), "is not a forma")
}
