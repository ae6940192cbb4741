package aws

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/trueup-iac/trueup/engine/model"
)

func TestPatch(t *testing.T) {
	part := &model.Hint{Shape: "Part"}
	schema := &model.Schema{
		Fields: model.Shape{
			"Arn": {ReadOnly: true}, "Name": {CreateOnly: true}, "Password": {WriteOnly: true},
			"Seed": {WriteOnly: true, CreateOnly: true}, "Code": {WriteOnly: true, Shape: "Part"},
			"Frozen": {CreateOnly: true, Shape: "Part"}, "Part": part, "Parts": {Element: part},
			"Steps": {Collection: model.Array}, "Env": {Kind: model.KindMap}, "Document": {Format: model.FormatJSON},
			"Keys": {Element: &model.Hint{WriteOnly: true}},
		},
		Shapes: map[string]model.Shape{"Part": {
			"Id": {ReadOnly: true}, "Zone": {CreateOnly: true}, "Key": {WriteOnly: true},
			"Seed": {WriteOnly: true, CreateOnly: true}, "Part": part,
		}},
	}
	for name, test := range map[string]struct{ prior, desired, want string }{
		"nothing changes": {`{"A":1,"Part":{"B":2}}`, `{"A":1,"Part":{"B":2}}`, `[]`},
		"add, replace and remove": {`{"B":1,"C":1}`, `{"A":null,"B":2}`,
			`[{"op":"add","path":"/A","value":null},{"op":"replace","path":"/B","value":2},{"op":"remove","path":"/C"}]`},
		"fixed paths are never named": {`{"Arn":"a","Name":"n"}`, `{"Name":"N","Seed":"s","Frozen":{"Key":"k"}}`, `[]`},
		"the sibling of a create-only property": {`{"Part":{"Zone":"z","Id":"i","Size":1}}`, `{"Part":{"Zone":"z","Size":2}}`,
			`[{"op":"replace","path":"/Part/Size","value":2}]`},
		"an object goes":                  {`{"Part":{"Size":1}}`, `{}`, `[{"op":"remove","path":"/Part"}]`},
		"an object with fixed parts goes": {`{"Part":{"Zone":"z","Size":1}}`, `{}`, `[{"op":"remove","path":"/Part/Size"}]`},
		"write-only values are added": {`{"Part":{}}`, `{"Password":"p","Keys":["k"],"Part":{"Key":"k","Seed":"s"}}`,
			`[{"op":"add","path":"/Keys","value":["k"]},{"op":"add","path":"/Part/Key","value":"k"},{"op":"add","path":"/Password","value":"p"}]`},
		"a write-only value whose parents are not read": {`{}`, `{"Part":{"Part":{"Key":"k","Seed":"s"}}}`,
			`[{"op":"add","path":"/Part","value":{"Part":{"Key":"k"}}}]`},
		"a parent with nothing to send": {`{}`, `{"Part":{"Seed":"s"}}`, `[]`},
		"create-only inside write-only": {`{}`, `{"Code":{"Zone":"z","Size":1}}`, `[{"op":"add","path":"/Code","value":{"Size":1}}]`},
		"a write-only value in a list": {`{"Parts":[{"Size":1}]}`, `{"Parts":[{"Size":1,"Key":"k"}]}`,
			`[{"op":"add","path":"/Parts","value":[{"Size":1,"Key":"k"}]}]`},
		"a list with fixed fields changes": {`{"Parts":[{"Id":"i","Zone":"z","Size":1}]}`, `{"Parts":[{"Id":"i","Zone":"z","Seed":"s","Size":2}]}`,
			`[{"op":"replace","path":"/Parts","value":[{"Zone":"z","Size":2}]}]`},
		"a list with fixed fields is only reordered": {`{"Parts":[{"Id":"1","Zone":"a"},{"Id":"2","Zone":"b"}]}`,
			`{"Parts":[{"Zone":"b","Seed":"s"},{"Zone":"a"}]}`, `[]`},
		"an array is reordered": {`{"Steps":["a","a","b"]}`, `{"Steps":["a","b","a"]}`, `[{"op":"replace","path":"/Steps","value":["a","b","a"]}]`},
		"a list is emptied":     {`{"Parts":[{}]}`, `{"Parts":[]}`, `[{"op":"replace","path":"/Parts","value":[]}]`},
		"keys are escaped":      {`{"Env":{}}`, `{"Env":{"a/b~1":"x"}}`, `[{"op":"add","path":"/Env/a~1b~01","value":"x"}]`},
		"a document goes whole": {`{"Document":{"A":[1,2],"B":1}}`, `{"Document":{"A":[2,1],"B":1}}`,
			`[{"op":"replace","path":"/Document","value":{"A":[2,1],"B":1}}]`},
	} {
		t.Run(name, func(t *testing.T) {
			assert.JSONEq(t, test.want, jsonOf(t, patch(schema.Root(), object(t, test.prior), object(t, test.desired))))
		})
	}
}
