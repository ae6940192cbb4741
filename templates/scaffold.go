package templates

import (
	"embed"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"text/template"
)

// StarterType is the resource type in a new repository's forma.
const StarterType = "AWS::Logs::LogGroup"

// StarterSchema is AWS's own schema of [StarterType], as pulumi/pulumi-aws-native publishes it under Apache-2.0. With
// it a new repository simulates without credentials.
//
//go:embed scaffold/aws-logs-loggroup.json
var StarterSchema string

//go:embed scaffold/*.tmpl
var scaffoldFiles embed.FS

// patternSyntax is what a workflow's branch filter does not take literally.
var patternSyntax = regexp.MustCompile(`[*?+\[\]!\\]`)

// Workflows have a use of their own for braces. Each escape that strconv.Quote writes means the same in YAML.
var scaffolding = template.Must(template.New("").Delims("<%", "%>").Funcs(template.FuncMap{
	"quoted":  strconv.Quote,
	"pattern": func(branch string) string { return patternSyntax.ReplaceAllString(branch, `\$0`) },
	"given": func(value, otherwise string) string {
		if value == "" {
			return "${{ " + otherwise + " }}"
		}
		return strconv.Quote(value)
	},
}).ParseFS(scaffoldFiles, "scaffold/*.tmpl"))

// Scaffold describes a new repository. No field may hold "${{", which GitHub expands even between quotes.
type Scaffold struct {
	// State, Keeper and the roles are read from the repository's settings where they are empty.
	State, Keeper, ReadRole, ApplyRole string
	// Region, Account and Uses are written as they are, so their form must have been checked.
	Region, Account, Uses string
	Branch, Runner        string
	// LocalRoot, if set, makes the forma one of the local plugin.
	LocalRoot string
}

// SignsIn reports whether the workflows sign in to AWS.
func (s Scaffold) SignsIn() bool { return s.LocalRoot == "" || s.ReadRole != "" || s.ApplyRole != "" }

// Unset lists the variables that the workflows read.
func (s Scaffold) Unset() []string {
	var names []string
	if s.State == "" {
		names = append(names, "TRUEUP_STATE")
	}
	if s.SignsIn() && s.ReadRole == "" {
		names = append(names, "TRUEUP_READ_ROLE")
	}
	if s.SignsIn() && s.ApplyRole == "" {
		names = append(names, "TRUEUP_APPLY_ROLE")
	}
	return names
}

// Workflows returns the text of each workflow, by its path.
func (s Scaffold) Workflows() (map[string]string, error) {
	workflows := map[string]string{}
	for _, flow := range []string{"pull-request", "merge", "command", "drift"} {
		name := "trueup-" + flow + ".yml"
		text, err := s.render(name)
		if err != nil {
			return nil, err
		}
		workflows[".github/workflows/"+name] = text
	}
	return workflows, nil
}

// Forma returns a first forma.
func (s Scaffold) Forma() (string, error) {
	if s.LocalRoot != "" {
		return s.render("local.pkl")
	}
	return s.render("aws.pkl")
}

// NextSteps says what is left for a person to do.
func (s Scaffold) NextSteps() (string, error) { return s.render("next") }

func (s Scaffold) render(name string) (string, error) {
	var text strings.Builder
	if err := scaffolding.ExecuteTemplate(&text, name+".tmpl", s); err != nil {
		return "", fmt.Errorf("writing %s: %w", name, err)
	}
	return text.String(), nil
}
