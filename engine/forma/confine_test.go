package forma_test

import (
	"io/fs"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trueup-iac/trueup/engine/forma"
	"github.com/trueup-iac/trueup/engine/model"
)

// onDisk returns a project in a real folder whose box has the given value. OUTSIDE stands for a file beside the folder.
func onDisk(t *testing.T, code string) fs.FS {
	t.Helper()
	outside := filepath.Join(t.TempDir(), "outside.txt")
	folder := filepath.Join(filepath.Dir(outside), "project")
	require.NoError(t, os.WriteFile(outside, []byte("private"), 0o600))
	require.NoError(t, os.CopyFS(folder, files{
		"main.pkl":    box("anything = " + strings.ReplaceAll(code, "OUTSIDE", outside))["main.pkl"],
		"outside.txt": "inside", "data/a.txt": "a\r\n", "data/empty.txt": "", "data/n.pkl": "n = 1", "top.pkl": "n = 2",
		"data/up.pkl": `n = import(".../top.pkl").n`, "schemas/own/note.txt": "note",
		".git/config": "private", ".trueup/key": "private",
		"PklProject": "amends \"pkl:Project\"\nevaluatorSettings { allowedResources { \"env:\"; \"file:\" } }",
	}.fs()))
	for link, target := range map[string]string{
		"in": "data", "out": "../outside.txt", "absolute": outside, "key": ".trueup/key", "loop": "loop",
	} {
		require.NoError(t, os.Symlink(target, filepath.Join(folder, link)))
	}
	root, err := os.OpenRoot(folder)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, root.Close()) })
	return root.FS()
}

func TestReadsInsideTheProject(t *testing.T) {
	for code, want := range map[string]model.Value{
		`read("data/a.txt").text`:           text("a\r\n"),
		`read("in/../data/empty.txt").text`: text(""),
		`read("in/a.txt").text`:             text("a\r\n"),
		`read("@own/note.txt").text`:        text("note"),
		`import("data/up.pkl").n`:           model.Int(2),
		`import("data/n.pkl")`:              model.Object{"N": model.Int(1)},
		`import*("data/*.pkl").keys`:        model.List{text("data/n.pkl"), text("data/up.pkl")},
		`read*("*/{config,key}").length`:    model.Int(0),
	} {
		t.Run(code, func(t *testing.T) {
			result, err := try(t, onDisk(t, code))
			require.NoError(t, err)
			assert.Equal(t, want, result.Resources[0].Properties["Anything"])
		})
	}
}

func TestReadsOutsideTheProject(t *testing.T) {
	t.Setenv("TRUEUP_SECRET_A", "private")
	const outside = "outside the project"
	for code, want := range map[string]string{
		`read?("../outside.txt")`:         outside,
		`read?("../project/outside.txt")`: outside,
		`read?("data/../../outside.txt")`: outside,
		`import("file://OUTSIDE")`:        outside,
		`import*("file://OUTSIDE*")`:      outside,
		`read?("/outside.txt")`:           outside,
		`read?("OUTSIDE")`:                outside,
		`read?("file://OUTSIDE")`:         outside,
		`read*("../*.txt")`:               outside,
		`read?("out")`:                    outside,
		`read?("absolute")`:               outside,
		`import("../outside.txt")`:        outside,
		`read?("env:TRUEUP_SECRET_A")`:    "formae.secret",
		`read*("env:*")`:                  outside,
		`read?("prop:user.home")`:         outside,
		`read?("modulepath:/a")`:          outside,
		`read?(".git/config")`:            "may not read",
		`read?(".GIT/config")`:            "may not read",
		`read?("data/../.trueup/key")`:    "may not read",
		`read?("key")`:                    "may not read",
		`read?("loop")`:                   "more than 40 links",
		`read?("data")`:                   "not a file",
		`read?("missing.txt")`:            "does not exist",
		`import("@nope/a.pkl")`:           "no folder schemas/nope",
	} {
		t.Run(code, func(t *testing.T) {
			result, err := try(t, onDisk(t, code))
			problem := onlyProblem(t, result, err)
			assert.Contains(t, problem.String(), want)
			assert.NotContains(t, problem.String(), "trueup-root")
			assert.Equal(t, "main.pkl", problem.Position.File)
			assert.Equal(t, 6, problem.Position.Line)
		})
	}
}

func TestPklHasNoNetwork(t *testing.T) {
	server := httptest.NewUnstartedServer(nil)
	server.Config.ConnState = func(net.Conn, http.ConnState) { t.Error("Pkl connected to the server") }
	server.Start()
	defer server.Close()
	host := server.Listener.Addr().String()
	for code, want := range map[string]string{
		`read?("http://` + host + `/a")`:                         "outside the project",
		`import("http://` + host + `/a.pkl")`:                    "outside the project",
		`import("HTTP://` + host + `/a.pkl")`:                    "outside the project",
		`import("ftp://` + host + `/a.pkl")`:                     "outside the project",
		`import("jar:http://` + host + `/a.jar!/a.pkl")`:         "outside the project",
		`read?("package://` + host + `/a@1.0.0#/a.txt")`:         "outside the project",
		`import("projectpackage://` + host + `/a@1.0.0#/a.pkl")`: "outside the project",
		`import("https://` + host + `/a.pkl")`:                   "outside the project",
		`import("package://` + host + `/a@1.0.0#/a.pkl")`:        "copy one into schemas/NAME/",
	} {
		assert.Contains(t, refusal(t, box("anything = "+code)).String(), want)
	}
}

func TestFilesThatCannotBeEvaluated(t *testing.T) {
	project := files{
		"library.pkl": "x = 1", "wide.pkl": "\xff\xfea\x00", "huge.pkl": strings.Repeat(" ", 64<<20+1),
	}.fs()
	for name, want := range map[string]string{
		"library.pkl": "not a forma", "wide.pkl": "save it as UTF-8", "huge.pkl": "limit of 64 MiB",
		"missing.pkl": "does not exist", "../library.pkl": "outside the project", "/library.pkl": "outside the project",
	} {
		result, err := newEvaluator(t, forma.Options{}).Evaluate(t.Context(), project, []string{name})
		problem := onlyProblem(t, result, err)
		assert.Contains(t, problem.Message, want)
		assert.Equal(t, name, problem.Position.File)
	}
}
