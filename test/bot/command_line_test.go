package bot

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/trueup-iac/trueup/test/rig"
)

func TestTheCommandLineSettlesDriftInTheServicesState(t *testing.T) {
	for name, place := range map[string]func(*testing.T, *rig.Service){
		"folder": func(*testing.T, *rig.Service) {},
		"bucket": useBucket,
	} {
		t.Run(name, func(t *testing.T) {
			w, service := prepare(t, infra)
			place(t, service)
			service.Start()
			w.push(stack("app", file("a", "1")))
			w.say(w.statusIssue().Number, "/apply")
			w.byHand("a", "by hand")
			pull := w.propose(stack("app", file("a", "1"), file("b", "1")))
			w.merge(pull)
			w.requireCheck(main, "action_required")

			project := rig.NewProject(t)
			project.Env = service.Env
			project.Write("app.pkl", w.repo.Files(main)["app.pkl"])
			url, query, _ := strings.Cut(service.StateURL, "?")
			state := strings.TrimSuffix(fmt.Sprintf("%s/%d?%s", url, w.repo.ID, query), "?")
			result := project.Run("apply", "--force", "--yes",
				"--state", state, "--local-root", w.LocalRoot(w.repo), "--repository", infra)
			require.Zero(t, result.Status, result)
			w.requireDisk(files{"a": "1", "b": "1"})

			w.say(pull, "/apply")
			w.requireCheck(main, "success")
			w.deploy(stack("app", file("a", "2")))
			w.requireApplied(files{"a": "2"})
		})
	}
}
