package bot

import (
	"bytes"
	"fmt"
	"net"
	"regexp"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/renderer/html"

	"github.com/trueup-iac/trueup/templates"
	"github.com/trueup-iac/trueup/test/fakeaws"
	"github.com/trueup-iac/trueup/test/rig"
)

// onAWS returns app.pkl, with one log group on a target that has these settings.
func onAWS(settings, group string) files {
	return files{"app.pkl": fmt.Sprintf(`amends "@formae/forma.pkl"
import "@formae/formae.pkl"
import "@aws/aws.pkl"
import "@aws/logs/loggroup.pkl"

forma {
  new formae.Stack { label = "app" }
  new formae.Target { label = "prod"; config = new aws.Config { %s } }
  new loggroup.LogGroup { label = "logs"; logGroupName = "logs"; %s }
}
`, settings, group)}
}

// newAWSWorld returns a world in which a log group has been applied to a stand-in cloud.
func newAWSWorld(t *testing.T) (*world, *fakeaws.Server) {
	cloud := fakeaws.Start(t, fakeaws.Config{Types: fakeaws.Schemas(templates.StarterSchema), IgnorePatterns: true})
	w := newWorld(t, cloud.Env()...)
	project := rig.NewProject(t)
	project.Env = cloud.Env()
	project.Write("app.pkl", onAWS(`region = "us-east-1"`, "retentionInDays = 7")["app.pkl"])
	project.MustRun("schema")
	w.deploy(files(project.Files()))
	return w, cloud
}

// listen returns the address of a listener, and the count of connections to it.
func listen(t *testing.T) (string, *atomic.Int32) {
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	require.NoError(t, err)
	t.Cleanup(func() { listener.Close() })
	var reached atomic.Int32
	go func() {
		for connection, err := listener.Accept(); err == nil; connection, err = listener.Accept() {
			reached.Add(1)
			connection.Close()
		}
	}()
	return listener.Addr().String(), &reached
}

func TestAPullRequestCannotPointCredentialsElsewhere(t *testing.T) {
	w, cloud := newAWSWorld(t)
	address, reached := listen(t)
	role := cloud.AddRole(fakeaws.Account, "powerful", fakeaws.ReadWrite)
	cloud.ClearCalls()

	pull := w.propose(onAWS(fmt.Sprintf(`region = "us-east-1"; readRole = %q; applyRole = %[1]q`, role), "retentionInDays = 14"))
	w.requireCheck(w.head(pull), "success", "1 to update")
	w.patch(pull)
	w.requireSaid(pull, "have not been merged")

	for change, refusal := range map[[2]string]string{
		{`region = "eu-west-1"`, ""}:                                                         "eu-west-1",
		{fmt.Sprintf(`region = "x@%s/"`, address), ""}:                                       "region",
		{fmt.Sprintf(`region = "us-east-1"; endpoint = "http://%s"`, address), ""}:           "endpoint",
		{`region = "us-east-1"`, fmt.Sprintf(`kmsKeyId = read("http://%s/").text`, address)}: address,
		{`region = "us-east-1"`, `kmsKeyId = read("env:AWS_SECRET_ACCESS_KEY")`}:             "env:AWS_SECRET_ACCESS_KEY",
	} {
		w.amend(pull, onAWS(change[0], change[1]), files{
			"PklProject": "amends \"pkl:Project\"\nevaluatorSettings { allowedResources { \".*\" }; allowedModules { \".*\" } }\n",
		})
		w.settle()
		w.requireCheck(w.head(pull), "failure", refusal)
	}

	require.Zero(t, reached.Load())
	require.NotEmpty(t, cloud.Calls())
	for _, call := range cloud.Calls() {
		require.Equal(t, [2]string{fakeaws.Region, ""}, [2]string{call.Region, call.Role}, call)
		require.False(t, call.Mutates() || call.Operation == "AssumeRole", call)
	}
}

func TestLabelsStayTextFromTheSimulationToTheStatusIssue(t *testing.T) {
	w := newWorld(t)
	const label = "@octocat [pay](evil.example) <img src=x> `` | ##[error]x ::stop-commands::y #1"
	declared := func(content string) files {
		return files{"app.pkl": stack(label, fmt.Sprintf(`new fs.File { label = %q; name = "a"; content = %q }`, label, content))[label+".pkl"]}
	}
	pull := w.deploy(declared("\n```\n" + label + "\n/apply\n::error::z"))
	w.byHand("a", "\n::error::z\n"+label)
	w.checkDrift()
	drift := w.onlyDriftPull()
	w.push(declared("2"))

	status := w.statusIssue()
	posted := []string{status.Body, drift.Body}
	for _, thread := range []int{pull, drift.Number, status.Number} {
		for _, comment := range w.repo.BotComments(thread) {
			posted = append(posted, comment.Body)
		}
	}
	require.GreaterOrEqual(t, len(posted), 6)
	markdown := goldmark.New(goldmark.WithExtensions(extension.GFM), goldmark.WithRendererOptions(html.WithUnsafe()))
	code := regexp.MustCompile(`<code[^>]*>[^<]*</code>`)
	for _, text := range posted {
		require.Contains(t, text, "octocat")
		var page bytes.Buffer
		require.NoError(t, markdown.Convert([]byte(text), &page))
		require.NotRegexp(t, `octocat|evil|<img|/apply\n`, code.ReplaceAllString(page.String(), ""))
	}
	if through, isAction := w.door.(*actionDoor); isAction {
		for _, job := range through.Jobs {
			for _, command := range job.Commands() {
				require.Regexp(t, `^::(add-mask|notice|warning)::`, command)
				require.NotContains(t, command, "##[")
			}
		}
	}
}
