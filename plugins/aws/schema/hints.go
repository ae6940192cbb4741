package schema

import (
	"regexp"
	"slices"
	"strings"

	"github.com/trueup-iac/trueup/engine/model"
	"github.com/trueup-iac/trueup/plugins/resource"
)

// CloudFormation has no keyword for any of these, so they go by a property's name.
var (
	secretName = regexp.MustCompile(`(?i)(passwords?|passphrase|^datakey|secret|secretstring|token|tokenvalue|keytab|connectionstring|` +
		`(private|secret|access|api|shared|auth|activation|application|license|stream|apps?|nwk\w*)key|apikeyvalue)$`)
	harmlessName = regexp.MustCompile(`(?i)(client|idempotency|version|change|lock|next|creation|billing)token$|^dkim`)
	arnPattern   = regexp.MustCompile(`^\^?\(?arn\\?:`)

	// jsonPolicyName finds documents that are called policies and are not written in IAM's language.
	jsonPolicyName = regexp.MustCompile(`(Redrive|RedriveAllow|Filter|Delivery|Archive|Replay|Lifecycle|DataProtection)Policy`)
	policyName     = regexp.MustCompile(`Polic(y|ies)(Document|Text|Body)?$`)
	// documentName finds the texts that hold JSON. Most texts that are called a policy only name one.
	documentName = regexp.MustCompile(`Policy(Document|Text)$|(Json|JSON)(String)?$|^(DashboardBody|DefinitionString)$|` +
		`^(Resource|Repository|Access|Session|Destination|Model|Lifecycle|Key)?Policy$`)

	tagsName     = regexp.MustCompile(`(?i)tag(s|list)$`)
	setName      = regexp.MustCompile(`(?i)(subnet|securitygroup)(id)?s$`)
	volatileName = regexp.MustCompile(`(?i)(version(id|number|token)?|revision(id)?|etag|hash)$|^latest|modif|updated?(at|by|date|time)`)
)

func isTags(name string, at *marks) bool { return at.has(tagList) || tagsName.MatchString(name) }

// withHint works out how a field behaves from its traits, its name and the parts that describe it.
func withHint(field resource.Field, parts []part, at *marks) resource.Field {
	hint := &field.Hint
	hint.CreateOnly, hint.WriteOnly = at.has(createOnly), at.has(writeOnly)
	hint.ReadOnly = at.has(readOnly) || holdsOnlyOutputs(field.Value, at)
	hint.MayReplace = at.has(mayReplace)
	if !hasFields(field.Value) {
		// A trait of one key, or of a path inside a document, has no field to sit on. The whole value takes the safe side.
		hint.WriteOnly = hint.WriteOnly || at.hasBelow(writeOnly)
		hint.MayReplace = hint.MayReplace || at.hasBelow(createOnly|mayReplace)
	}
	hint.MayReplace = hint.MayReplace && !hint.CreateOnly
	hint.Volatile = hint.ReadOnly && volatileName.MatchString(field.Name)
	hint.Secret = at.has(secret) || !at.has(notSecret) && looksSecret(field, parts)
	hint.Format = formatOf(field, at)
	if lists := allowing(parts, "array"); len(lists) > 0 && !hint.IsDocument() {
		hint.Collection, hint.IndexFields = collectionOf(field, lists, at)
		hint.HasDefaults = hint.Collection == model.EntitySet && lists[0].ArrayType == "AttributeList" && !isTags(field.Name, at)
	}
	return field
}

func hasFields(value resource.Value) bool {
	return value.Object != nil || value.Element != nil && hasFields(*value.Element) || slices.ContainsFunc(value.Members, hasFields)
}

// holdsOnlyOutputs finds a structure such as an endpoint, of which a schema marks each field and not the whole.
func holdsOnlyOutputs(value resource.Value, at *marks) bool {
	return value.Object != nil && at.hasBelow(readOnly) &&
		!slices.ContainsFunc(value.Object.Fields, func(field resource.Field) bool { return !field.Hint.ReadOnly })
}

func isFreeText(value resource.Value) bool {
	return value.Kind == resource.Text && len(value.Choices) == 0 || slices.ContainsFunc(value.Members, isFreeText)
}

func isFreeObject(value resource.Value) bool {
	return value.Kind == resource.FreeObject || slices.ContainsFunc(value.Members, isFreeObject)
}

func looksSecret(field resource.Field, parts []part) bool {
	value := field.Value
	if value.Element != nil {
		value = *value.Element
	}
	if !isFreeText(value) && !isFreeObject(value) ||
		slices.ContainsFunc(parts, func(p part) bool { return arnPattern.MatchString(p.Pattern) }) {
		return false
	}
	// Credentials that reads return are the name of a role.
	return secretName.MatchString(field.Name) && !harmlessName.MatchString(field.Name) ||
		strings.HasSuffix(field.Name, "Credentials") && (field.Hint.WriteOnly || field.Value.Kind == resource.Map)
}

func formatOf(field resource.Field, at *marks) model.Format {
	value := field.Value
	onlyTextOrObject := !slices.ContainsFunc(value.Members, func(member resource.Value) bool {
		return member.Kind != resource.Text && member.Kind != resource.FreeObject
	})
	switch document := onlyTextOrObject && (isFreeObject(value) || isFreeText(value) && documentName.MatchString(field.Name)); {
	case document && policyName.MatchString(field.Name) && !jsonPolicyName.MatchString(field.Name):
		return model.FormatPolicy
	case document:
		return model.FormatJSON
	case at.has(anyCase) && value.Kind == resource.Text:
		return model.FormatAnyCase
	}
	return ""
}

func collectionOf(field resource.Field, lists []part, at *marks) (model.Collection, []string) {
	if at.index != "" && fieldOfElements(field.Value, at.index) != "" {
		return model.EntitySet, []string{at.index}
	}
	// A filter on tags compares them, and may name one key twice.
	if (isTags(field.Name, at) || lists[0].ArrayType == "AttributeList") && fieldOfElements(field.Value, "Comparison") == "" {
		if key := fieldOfElements(field.Value, "Key", "TagKey", "ResourceTagKey"); key != "" {
			return model.EntitySet, []string{key}
		}
	}
	if isOrdered(field.Name, lists, at) {
		return model.Array, nil
	}
	return model.Set, nil
}

func isOrdered(name string, lists []part, at *marks) bool {
	ordered := !isTags(name, at) && !setName.MatchString(name)
	for _, p := range slices.Backward(lists) {
		if p.InsertionOrder != nil {
			ordered = *p.InsertionOrder
		}
	}
	return ordered && !at.has(unordered)
}

// fieldOfElements returns the first of the names, in any case, that a list's elements have.
func fieldOfElements(list resource.Value, names ...string) string {
	if list.Element == nil || list.Element.Object == nil {
		return ""
	}
	for _, name := range names {
		for _, field := range list.Element.Object.Fields {
			if strings.EqualFold(field.Name, name) {
				return field.Name
			}
		}
	}
	return ""
}
