package forma_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/trueup-iac/trueup/engine/model"
)

const localNetwork = "local net = new cloud.Network { label = \"net\" }\n"

var usesNetwork = boxWith("box", "text = net.res.id")

// importing adds an import to the blank line of a forma's header.
func importing(module, source string) string {
	return strings.Replace(source, "\n\n", "\nimport \""+module+"\"\n", 1)
}

func referent(t *testing.T, result *model.Forma, stack string) model.Value {
	t.Helper()
	return labelled(t, result, stack, "box").Properties["Text"]
}

func TestNamesakesInUnrelatedFilesReferToTheirOwn(t *testing.T) {
	project := files{"settings.pkl": "import \"@cloud/cloud.pkl\"\n// For each Network\nconfig = new cloud.Config { region = \"Network\" }"}
	for _, name := range []string{"dev", "prod"} {
		project[name+".pkl"] = importing("settings.pkl", inStack(name, "net; "+usesNetwork)+localNetwork)
	}
	result := evaluate(t, project)
	assert.Equal(t, networkID("dev", "net"), referent(t, result, "dev"))
	assert.Equal(t, networkID("prod", "net"), referent(t, result, "prod"))
}

func TestASharedModuleMustSetTheStack(t *testing.T) {
	project := func(setting string) files {
		shared := "import \"@cloud/cloud.pkl\"\nfunction network(name) = new cloud.Network { label = \"net\"; " + setting + " }"
		return files{
			"lib/shared.pkl": shared,
			"dev.pkl":        importing("lib/shared.pkl", inStack("dev", "net; "+usesNetwork)+`local net = shared.network("dev")`),
			"prod.pkl":       importing("lib/shared.pkl", inStack("prod", `shared.network("prod")`)),
		}
	}
	assert.Contains(t, refusal(t, project("")).Message, "any of the stacks dev, prod: set stack")
	assert.Equal(t, networkID("dev", "net"), referent(t, evaluate(t, project("stack = name")), "dev"))
}

func TestAReferenceIntoAnImportedForma(t *testing.T) {
	project := files{
		"base.pkl":  strings.Replace(inStack("base", "net"), "amends", "extends", 1) + `net = new cloud.Network { label = "net" }`,
		"other.pkl": inStack("other", "net") + localNetwork,
		"app.pkl":   importing("base.pkl", inStack("app", usesNetwork)+"local net = base.net"),
	}
	assert.Equal(t, networkID("base", "net"), referent(t, evaluate(t, project), "app"))

	project["app.pkl"] = importing("base.pkl", inStack("app", "net; "+usesNetwork)+localNetwork)
	assert.Contains(t, refusal(t, project).Message, "any of the stacks app, base")
}

func TestAResourceThatWasLeftOutIsNeverTakenForItsNamesake(t *testing.T) {
	project := files{"dev.pkl": inStack("dev", usesNetwork) + localNetwork}
	assert.Contains(t, refusal(t, project).Message, `Cloud::Net::Network "net", which is not declared`)

	project["prod.pkl"] = inStack("prod", "net") + localNetwork
	assert.Contains(t, refusal(t, project).Message, "which is not declared")

	project["dev-network.pkl"] = inStack("dev", "net") + localNetwork
	assert.Equal(t, networkID("dev", "net"), referent(t, evaluate(t, project), "dev"))
}

func TestAReferenceToAnUndeclaredStackPassesThrough(t *testing.T) {
	result := evaluate(t, box(`text = new cloud.Network { label = "net"; stack = "elsewhere" }.res.id`))
	assert.Equal(t, networkID("elsewhere", "net"), referent(t, result, "app"))
}

func TestReferencesFollowAmendmentsAndKeepAnyLabel(t *testing.T) {
	const label = ` a/b "c" \ #%| é😀 \(x) `
	result := evaluate(t, files{"main.pkl": inStack("app", "renamed; "+boxWith("box", "text = renamed.res.id")) +
		localNetwork + fmt.Sprintf("local renamed = (net) { label = %q }", label)})
	assert.Equal(t, networkID("app", label), referent(t, result, "app"))
}

func TestCyclesAreLeftToTheEngine(t *testing.T) {
	result := evaluate(t, files{"main.pkl": inStack("app", "a; b") + `
local a = new cloud.Network { label = "a"; cidr = b.res.id; dependsOn { b } }
local b = new cloud.Network { label = "b"; cidr = a.res.id; dependsOn { a } }`})
	assert.Equal(t, []model.Address{network("app", "b")}, result.Resources[0].Options.DependsOn)
	assert.Equal(t, networkID("app", "a"), result.Resources[1].Properties["Cidr"])
}
