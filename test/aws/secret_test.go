package aws

import (
	"encoding/base64"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/trueup-iac/trueup/test/fakeaws"
	"github.com/trueup-iac/trueup/test/fakegithub"
	"github.com/trueup-iac/trueup/test/rig"
)

const (
	planted       = "pl4nted-s3cret-value"
	secretModules = "ssm/parameter rds/dbinstance ec2/instance"
	parameterType = "AWS::SSM::Parameter"
)

// secretUsers puts the secret where reads return it, where they do not, inside text and inside base64.
func secretUsers(note string) string {
	return `new parameter.Parameter { label = "read-back"; type = "String"; value = formae.secret("S"); description = "` + note + `" }
		new dbinstance.DBInstance { label = "write-only"; masterUserPassword = formae.secret("S"); dbInstanceClass = "` + note + `" }
		new instance.Instance { label = "encoded"; imageId = "ami-1"; userData = formae.base64("key=\(formae.secret("S"))") }`
}

// eachFile calls visit for every file below a folder.
func eachFile(t *testing.T, dir string, visit func(name, content string)) {
	t.Helper()
	folder := os.DirFS(dir)
	require.NoError(t, fs.WalkDir(folder, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := fs.ReadFile(folder, name)
		visit(name, string(data))
		return err
	}))
}

func storedBytes(t *testing.T, dir string) string {
	t.Helper()
	var all strings.Builder
	eachFile(t, dir, func(_, content string) { all.WriteString(content) })
	require.Contains(t, all.String(), "AWS::", "state is searchable, so a secret in it would be found")
	return all.String()
}

func requireNowhere(t *testing.T, everything string) {
	t.Helper()
	for _, spelling := range []string{planted, "typed-by-hand", base64.StdEncoding.EncodeToString([]byte("key=" + planted))} {
		require.NotContains(t, everything, spelling)
	}
}

var quotingFault = fakeaws.Fault{
	Operation: "UpdateResource", TypeName: "AWS::RDS::DBInstance", ErrorCode: "InvalidRequest", Message: "the password " + planted + " is too weak",
}

func TestAPlantedSecretIsNowhereOnTheCommandLine(t *testing.T) {
	a := newAccount(t)
	a.Env = append(a.Env, "TRUEUP_SECRET_S="+planted)
	a.declare(secretModules, secretUsers("one"))
	a.run(0, "simulate")
	a.apply()
	id, live := a.cloud.Only(parameterType)
	require.Equal(t, planted, live["Value"])

	a.declare(secretModules, secretUsers("two"))
	a.cloud.Inject(quotingFault)
	failed := a.run(1, "apply", "--yes")
	require.Contains(t, failed.Stdout+failed.Stderr, "the password (secret) is too weak")

	a.cloud.Edit(parameterType, id, func(parameter fakeaws.Properties) { parameter["Value"] = "typed-by-hand" })
	require.Len(t, a.json(3, "apply", "--yes").Drift, 1)
	a.run(0, "simulate", "--force")
	a.apply("--force")
	require.Equal(t, planted, a.cloud.Get(parameterType, id)["Value"])
	a.run(0, "inventory")
	a.json(0, "inventory")
	a.run(0, "destroy", "--yes", "--stack", "app")
	requireNowhere(t, a.printed.String()+storedBytes(t, a.Path(".trueup")))
}

func TestAPlantedSecretIsNowhereInTheBot(t *testing.T) {
	a := newAccount(t)
	a.declare(secretModules, secretUsers("one"))
	files := fakegithub.Files{}
	eachFile(t, a.Dir, func(name, content string) { files[name] = content })

	github := fakegithub.Start(t)
	repo := github.CreateRepository("acme/infra", fakegithub.Files{"README.md": "Infrastructure\n"})
	author := repo.AddUser("author", fakegithub.Write)
	service := rig.NewService(t, github, repo)
	service.Env = append(a.cloud.Env(), "TRUEUP_SECRET_S="+planted, "TRUEUP_LOG_LEVEL=debug")
	service.Start()

	var posted strings.Builder
	merge := func(branch, conclusion string, edit fakegithub.Files) {
		head := author.Commit(branch, "Change", edit)
		number := author.OpenPull(branch, "Change")
		simulated := service.WaitForCheck(repo, head)
		require.Equal(t, "success", simulated.Conclusion, simulated.Summary)
		applied := service.WaitForCheck(repo, author.Merge(number, fakegithub.Squash))
		require.Equal(t, conclusion, applied.Conclusion, applied.Summary)
		fmt.Fprint(&posted, simulated, applied, repo.BotComments(number))
	}
	merge("first", "success", files)
	_, live := a.cloud.Only(parameterType)
	require.Equal(t, planted, live["Value"])
	a.cloud.Inject(quotingFault)
	merge("second", "failure", fakegithub.Files{"main.pkl": forma(secretModules, secretUsers("two"))})
	service.Stop()

	require.Contains(t, posted.String(), "is too weak")
	requireNowhere(t, posted.String()+service.Log()+storedBytes(t, strings.TrimPrefix(service.StateURL, "file://")))
}
