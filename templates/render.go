// Package templates holds what trueup says to people: the reports that the bot posts, and the phrases and diffs
// that the terminal shares with them. It decides nothing and does no I/O.
//
// Every .tmpl file in this folder is embedded. Text from users and clouds must pass through one of these functions:
//
//	code    a name or a value, as inline code
//	prose   a message, as running text on one line
//	cell    after code or prose, inside a table
//	fenced  preformatted lines, as a fenced block that starts in the first column
//	tag     a name, as inline code inside raw HTML
//	commit  a commit's short id
package templates

import (
	"embed"
	"fmt"
	"strings"
	"text/template"

	"github.com/trueup-iac/trueup/engine/model"
)

//go:embed *.tmpl
var files embed.FS

var parsed = template.Must(template.New("").Option("missingkey=error").Funcs(template.FuncMap{
	"code":   func(value any) string { return code(fmt.Sprint(value)) },
	"prose":  prose,
	"cell":   cell,
	"fenced": fenced,
	"tag":    tag,
	"commit": commit,
	"node":   nodeLabel,
	"diff":   diffBlock,
	"number": number,
	"plural": plural,
	"counts": Counts,
	"done":   Done,
	"held":   func(p page[*mergeView]) page[*planView] { return page[*planView]{p.View.Plan, p.Show} },
	"cause":  func(change *model.Change) string { return cause(change, code) },
}).ParseFS(files, "*.tmpl"))

// Render executes a template, named by its file or its definition. Keeping the result within GitHub's limits is up
// to the template: the functions above bound each text, but not the length of a list.
func Render(name string, data any) (string, error) {
	var text strings.Builder
	if err := parsed.ExecuteTemplate(&text, name, data); err != nil {
		return "", fmt.Errorf("writing %s: %w", name, err)
	}
	return strings.TrimSpace(text.String()), nil
}
