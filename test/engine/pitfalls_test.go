package engine_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/trueup-iac/trueup/engine/model"
	"github.com/trueup-iac/trueup/plugins/resource"
)

// defaults returns a Respell hook that fills in top-level properties.
func defaults(filled model.Object) func(model.Object) model.Object {
	return func(properties model.Object) model.Object {
		for name, value := range filled {
			if properties[name] == nil {
				properties = properties.With(name, value)
			}
		}
		return properties
	}
}

func TestReorderedListsAreNoChange(t *testing.T) {
	w := newWorld(t)
	request := w.thing(listing("securityGroups", "a b c d e") + tags("A=1 B=2 C=3 D=4") +
		`rules { new { port = 1; ranges { "a"; "b"; "c" } } new { port = 2; ` + tags("A=1 B=2 C=3") + ` } }`)
	w.apply(request)
	for range 5 {
		w.requireSettled(request)
	}
}

func TestAnOrderedListKeepsItsRepeats(t *testing.T) {
	w := newWorld(t)
	for _, note := range []string{"one", "two", "three"} {
		result := w.apply(w.thing(listing("processingSteps", "a b a") + `note = "` + note + `"`))
		require.Equal(t, `["a", "b", "a"]`, model.Display(result.sent[0]["ProcessingSteps"]))
	}
	require.Equal(t, `["a", "b", "a"]`, w.live("ProcessingSteps"))
}

func TestAPolicyInAnotherShapeIsNoChange(t *testing.T) {
	w := newWorld(t)
	const policy = `policy = #"{"Statement":[{"Action":["x"],"Principal":{"AWS":"111122223333"}}]}"#`
	result := w.apply(w.thing(policy))
	require.IsType(t, model.String(""), result.sent[0]["Policy"], "what is sent is never normalised")
	w.edit("Policy", `{"Statement":{"Principal":{"AWS":["arn:aws:iam::111122223333:root"]},"Action":"x"}}`)
	w.requireSettled(w.thing(policy))

	w.edit("Policy", `{"Statement":{"Principal":{"AWS":"111122223333"},"Action":["x","y"]}}`)
	require.Equal(t, []string{"changed it Policy"}, drifts(w.simulate(w.thing(policy)).Plan))
}

func TestAnUndeclaredCreateOnlyDefaultReplacesNothing(t *testing.T) {
	w := newWorld(t)
	w.cloud.Respell = defaults(model.Object{"Encrypted": model.Bool(false)})
	w.apply(w.thing(`note = "a"`))
	require.Equal(t, []string{"update it"}, actions(w.apply(w.thing(`note = "b"`)).Plan))
	require.Empty(t, w.apply(w.thing(`note = "b"; encrypted = false`)).calls, "declaring the default sends nothing")
}

func TestADefaultInsideACreateOnlyListReplacesNothing(t *testing.T) {
	w := newWorld(t)
	w.cloud.Respell = func(properties model.Object) model.Object {
		var containers model.List
		for _, container := range properties["Containers"].(model.List) {
			containers = append(containers, defaults(model.Object{"Cpu": model.Int(0)})(container.(model.Object)))
		}
		return properties.With("Containers", containers)
	}
	w.apply(w.thing(`containers { new { name = "a" } new { name = "b" } }`))
	require.Equal(t, []string{"update it"}, actions(w.apply(w.thing(`note = "x"; containers { new { name = "b"; cpu = 0 } new { name = "a" } }`)).Plan))
	require.Equal(t, []string{"replace it"}, actions(w.apply(w.thing(`note = "x"; containers { new { name = "b"; cpu = 1 } new { name = "a" } }`)).Plan))
}

func TestAHandEditToADefaultIsDriftAndRevertRestoresIt(t *testing.T) {
	w := newWorld(t)
	w.cloud.Respell = defaults(model.Object{"Count": model.Int(1)})
	w.apply(w.thing(""))
	w.edit("Count", "7")
	simulation := w.simulate(w.thing(""))
	require.Equal(t, []string{"changed it Count"}, drifts(simulation.Plan))
	require.True(t, simulation.Blocked())
	require.Equal(t, []string{"Count: 7 -> 1"}, edits(w.apply(force(w.thing(""))).Plan))
	require.Equal(t, "1", w.live("Count"))
}

func TestAValueThatIsNeverReturnedChangesOnlyWithTheCode(t *testing.T) {
	w := newWorld(t)
	w.secrets["OLD"], w.secrets["NEW"] = "old-password", "new-password"
	w.apply(w.thing(`password = formae.secret("OLD")`))
	require.Equal(t, []string{"Password: (secret) -> (secret)"}, edits(w.apply(w.thing(`password = formae.secret("NEW")`)).Plan))
	require.Equal(t, `"new-password"`, w.live("Password"))
}

func TestAWriteOnlyValueIsSentAgainWithAnUpdate(t *testing.T) {
	w := newWorld(t)
	const rest = `code = "zip"; rules { new { port = 1; token = "t1" } new { port = 2; token = "t2" } }`
	w.apply(w.thing(`note = "a"; ` + rest))
	result := w.apply(w.thing(`note = "b"; ` + rest))
	require.Equal(t, []string{`Note: "a" -> "b"`}, edits(result.Plan))
	require.Len(t, result.Changes()[0].Resent, 3)
	require.Equal(t, "Code", result.Changes()[0].Resent[0].String())
	require.Equal(t, `"zip"`, w.live("Code"))
	require.ElementsMatch(t, parse(t, `[{"Port":1,"Token":"t1"},{"Port":2,"Token":"t2"}]`), w.cloud.Get(w.id("it"))["Rules"])

	w.apply(w.thing(`note = "b"; code = "zip"; rules { new { port = 1; token = "t1" } new { port = 2; token = "t3" } }`))
	require.ElementsMatch(t, parse(t, `[{"Port":1,"Token":"t1"},{"Port":2,"Token":"t3"}]`), w.cloud.Get(w.id("it"))["Rules"])
}

func TestASiblingOfANestedCreateOnlyPropertyIsUpdated(t *testing.T) {
	w := newWorld(t)
	w.apply(w.thing(`storage { kind = "ssd"; size = 1 }`))
	result := w.apply(w.thing(`storage { kind = "ssd"; size = 2 }`))
	require.Equal(t, []string{"update it"}, actions(result.Plan))
	require.Equal(t, []string{"Storage.Size: 1 -> 2"}, edits(result.Plan))

	replaced := w.apply(w.thing(`storage { kind = "disk"; size = 2 }`)).Changes()[0]
	require.Equal(t, model.Cause{Reason: model.CreateOnlyChanged, Paths: []model.Path{model.PathTo("Storage", "Kind")}}, replaced.Cause)
}

func TestAMutableReferenceIsUpdatedNotReplaced(t *testing.T) {
	w := newWorld(t)
	code := func(zone string) string {
		return `local task = new mem.Thing { label = "task"; zone = "` + zone + `" }
			task; new mem.Thing { label = "it"; note = task.res.id }`
	}
	w.apply(w.code(code("a")))
	result := w.apply(w.code(code("b")))
	require.Equal(t, []string{"update it", "replace task"}, actions(result.Plan))
	require.Equal(t, []string{"delete id-1", "create id-3", "update id-2"}, result.calls)
	require.Equal(t, "it", result.Changes()[1].Updates[0].Label)
	require.Equal(t, `"id-3"`, w.live("Note"))
}

func TestANewLabelIsADeleteAndACreateUnlessAliased(t *testing.T) {
	w := newWorld(t)
	w.apply(w.code(`new mem.Role { label = "old"; name = "admin" }`))
	result := w.apply(w.code(`new mem.Role { label = "new"; name = "admin" }`))
	require.Equal(t, []string{"delete admin", "create admin"}, result.calls)
	require.Contains(t, warnings(result.Plan), `set alias = "old"`)

	result = w.apply(w.code(`new mem.Role { label = "newer"; alias = "new"; name = "admin" }`))
	require.Equal(t, []string{"rename newer"}, actions(result.Plan))
	require.Empty(t, result.calls)
}

func TestAUserLetsGoBeforeWhatItUsedIsDeleted(t *testing.T) {
	w := newWorld(t)
	w.apply(w.code(`local group = new mem.Thing { label = "group" }
		group; new mem.Thing { label = "it"; holds { group.res.id } }`))
	require.Equal(t, []string{"update id-2", "delete id-1"}, w.apply(w.thing(`holds {}`)).calls)
}

func TestACreateThatFailsAfterGettingAnIDIsRepaired(t *testing.T) {
	w := newWorld(t)
	request := w.thing(`note = "a"; zone = "z"; code = "zip"`)
	first := w.simulate(request)
	reviewed := first.Review("app")
	w.cloud.After = failing("create", resource.Errorf(resource.Failed, "it never became ready"))
	outcome := w.try(first)
	require.Contains(t, outcome.Stacks[0].Failures[0].Message, `it never became ready. It was left behind as "id-1"`)
	w.cloud.After = nil
	w.edit("Note", "")

	require.Empty(t, model.Unreviewed(w.simulate(request).Review("app"), []model.Review{reviewed}))
	require.Equal(t, []string{"update id-1"}, w.apply(request).calls)
	require.Equal(t, `"a"`, w.live("Note"))
}

func TestAnAdoptedResourceIsSentNothing(t *testing.T) {
	w := newWorld(t)
	w.cloud.Respell = defaults(model.Object{"Count": model.Int(1)})
	other := newBeside(w)
	other.apply(other.thing(`note = "by hand"; code = "theirs"`))

	require.Contains(t, w.refusal(w.thing(`adopt = "id-1"; note = "mine"`)), "differs from its declaration in Note")
	require.Contains(t, w.refusal(w.thing(`adopt = "id-9"`)), `there is no resource "id-9" to adopt`)
	result := w.apply(w.thing(`adopt = "id-1"; note = "by hand"; code = "ours"`))
	require.Equal(t, []string{"adopt it"}, actions(result.Plan))
	require.Empty(t, result.calls)
	require.Contains(t, w.refusal(w.code(`new mem.Thing { label = "again"; adopt = "id-1" }`)), "already managed as app/Mem::Test::Thing/it")
}

func TestDefaultEntriesSurviveAnEditOfTheirList(t *testing.T) {
	w := newWorld(t)
	w.cloud.Respell = func(properties model.Object) model.Object {
		return model.Path{{Field: "Attributes"}, {Key: model.Object{"Key": model.String("default")}}, {Field: "Value"}}.Set(properties, model.String("x"))
	}
	w.apply(w.thing(`attributes { new { key = "A"; value = "1" } new { key = "B"; value = "1" } }`))
	require.Equal(t, []string{`Attributes[Key=A].Value: "1" -> "2"`, `Attributes[Key=B]: {Key: "B", Value: "1"} -> (not set)`},
		edits(w.apply(w.thing(`attributes { new { key = "A"; value = "2" } }`)).Plan))
}
