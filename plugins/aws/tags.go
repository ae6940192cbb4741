package aws

import (
	"maps"
	"slices"
	"strings"

	"github.com/trueup-iac/trueup/engine/model"
)

// withoutSystemTags drops the tags that AWS sets and nobody can change. It changes the properties in place.
func withoutSystemTags(schema *model.Schema, properties model.Object) model.Object {
	for name, value := range properties {
		if !holdsOwnTags(schema, name) {
			continue
		}
		var left int
		switch tags := value.(type) {
		case model.List:
			tags = slices.DeleteFunc(tags, func(tag model.Value) bool {
				entry, _ := tag.(model.Object)
				return isSystemKey(entry.Text("Key")) || isSystemKey(entry.Text("TagKey"))
			})
			properties[name], left = tags, len(tags)
		case model.Object:
			maps.DeleteFunc(tags, func(key string, _ model.Value) bool { return isSystemKey(key) })
			left = len(tags)
		default:
			continue
		}
		// Handlers show "no tags" as absent or as empty. With one spelling, a system tag's arrival changes nothing.
		if left == 0 {
			delete(properties, name)
		}
	}
	return properties
}

// holdsOwnTags tells a resource's tags, which some types name like HostedZoneTags, from a filter on the tags of other
// resources, where a system key is the user's own choice.
func holdsOwnTags(schema *model.Schema, property string) bool {
	return property == "Tags" || schema.Fields["Tags"] == nil && (strings.HasSuffix(property, "Tags") || property == "TagList")
}

func isSystemKey(key string) bool { return strings.HasPrefix(strings.ToLower(key), "aws:") }
