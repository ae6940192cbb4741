package bot

import (
	"encoding/base64"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

const unlisted = "n0t-for-comments"

// withOwnSchema declares the stack app with a class of its own for local files, whose content others can refer to.
func withOwnSchema(hint string, entries ...string) files {
	code := stack("app", entries...)
	code["app.pkl"] += `
local class Outputs extends fs.PathOutputs { content: formae.Resolvable = ref("Content") }
local class Own extends fs.File {
  local self = this
  hidden res: Outputs = new { owner = self }
  label = self.name
  @formae.FieldHint { ` + hint + ` }
  content: String?
}
`
	return code
}

// requireUndisclosed looks at all that a pull request's author can read.
func (w *world) requireUndisclosed(pull int) {
	w.t.Helper()
	said := fmt.Sprint(w.repo.Comments(pull), w.repo.CheckRuns(w.head(pull)), w.Log())
	if through, isAction := w.door.(*actionDoor); isAction {
		said += through.Jobs[len(through.Jobs)-1].Summary
	}
	require.NotContains(w.t, said, unlisted)
	require.NotContains(w.t, said, strings.TrimRight(base64.StdEncoding.EncodeToString([]byte(unlisted)), "="))
}

func TestAPullRequestCannotPrintWhatItAdopts(t *testing.T) {
	w := newWorld(t)
	w.deploy(withOwnSchema("", `new Own { name = "managed"; content = "1" }`))
	w.byHand("theirs", unlisted)
	w.byHand("env", unlisted[:2]+"="+unlisted+"\n")
	const adopted = `local theirs = new Own { name = "theirs"; adopt = "theirs" }; theirs`
	copies := withOwnSchema("", adopted,
		`new Own { name = "managed"; content = theirs.res.content }`,
		`new Own { name = "encoded"; content = formae.base64(theirs.res.content) }`)
	pull := w.propose(copies)
	w.requireCheck(w.head(pull), "success", "1 to create", "1 to update", "1 to adopt")
	w.requireUndisclosed(pull)

	// Errors quote ids and keys.
	keyed := withOwnSchema("", `new Keyed { label = "env"; name = "env"; adopt = "env"; variables {} }`)
	keyed["app.pkl"] += `local class Keyed extends fs.EnvFile {
  @formae.FieldHint { updateMethod = "EntitySet"; indexField = "Value" }
  variables: Listing<fs.Variable>?
}`
	w.amend(pull, keyed)
	w.settle()
	w.requireCheck(w.head(pull), "failure", "differs from its declaration in Variables")
	w.requireUndisclosed(pull)
	w.amend(pull, withOwnSchema("", adopted, `for (l in List("x", "y")) { new Own { label = l; name = theirs.res.content } }`))
	w.settle()
	w.requireUndisclosed(pull)

	// What was shown as unknown is reviewed all the same.
	w.amend(pull, copies)
	w.settle()
	w.merge(pull)
	w.requireApplied(files{
		"theirs": unlisted, "env": w.Disk(w.repo)["env"], "managed": unlisted, "encoded": base64.StdEncoding.EncodeToString([]byte(unlisted)),
	})
}

func TestAReferenceToAnAdoptedResourceThatKeepsItsValueIsNoChange(t *testing.T) {
	w := newWorld(t)
	w.deploy(withOwnSchema("", `new Own { name = "managed"; content = "same" }`))
	w.byHand("theirs", "same")
	w.byHand("twin", "same")
	pull := w.propose(withOwnSchema("", `local theirs = new Own { name = "theirs"; adopt = "theirs" }; theirs`,
		`new Own { name = "twin"; adopt = "twin"; content = theirs.res.content }`,
		`new Own { name = "managed"; content = theirs.res.content }`))
	require.Equal(t, "2 to adopt", w.requireCheck(w.head(pull), "success").Title)
	w.merge(pull)
	w.requireApplied(files{"theirs": "same", "twin": "same", "managed": "same"})
}

func TestAPullRequestCannotPrintASecretByDroppingItsHint(t *testing.T) {
	w := newWorld(t)
	w.byHand("key", unlisted)
	const key = `local key = new Own { name = "key"; adopt = "key" }; key`
	w.deploy(withOwnSchema("secret = true", key))

	pull := w.propose(withOwnSchema("", key, `new Own { name = "copy"; content = "\(key.res.content)!" }`))
	w.requireCheck(w.head(pull), "success", "1 to create", "(secret)")
	w.requireUndisclosed(pull)
	// A deletion shows all that the resource holds.
	w.amend(pull, withOwnSchema("", `new Own { name = "other" }`))
	w.settle()
	w.requireCheck(w.head(pull), "success", "1 to delete")
	w.requireUndisclosed(pull)
}
