package aws

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/trueup-iac/trueup/engine/model"
)

func TestSystemTagsAreDropped(t *testing.T) {
	for read, want := range map[string]string{
		`{"Tags":[{"Key":"aws:a"},{"Key":"team"}]}`: `{"Tags":[{"Key":"team"}]}`,
		`{"Tags":{"AWS:a":"1","awsome":"2"}}`:       `{"Tags":{"awsome":"2"}}`,
		`{"HostedZoneTags":[{"Key":"aws:a"}]}`:      `{}`,
		`{"Tags":[]}`:                               `{}`,
		`{"Condition":{"aws:SourceArn":"x"}}`:       `{"Condition":{"aws:SourceArn":"x"}}`,
	} {
		assert.JSONEq(t, want, jsonOf(t, withoutSystemTags(&model.Schema{}, object(t, read))))
	}
	const filter = `{"ResourceTags":[{"Key":"aws:a"}]}`
	assert.JSONEq(t, filter, jsonOf(t, withoutSystemTags(&model.Schema{Fields: model.Shape{"Tags": {}}}, object(t, filter))))
}
