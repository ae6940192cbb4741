package fakeaws

import (
	"cmp"
	"net/url"
	"slices"
	"strconv"
	"strings"
)

type typeSummary struct{ Type, TypeName string }

func (t *Type) provisioning() string {
	switch {
	case !t.Manageable():
		return "NON_PROVISIONABLE"
	case t.Can("update"):
		return "FULLY_MUTABLE"
	default:
		return "IMMUTABLE"
	}
}

func (s *Server) describeType(x *exchange, form url.Values) (any, *refusal) {
	if form.Get("Type") != "RESOURCE" || x.TypeName == "" {
		return nil, refuse("CFNRegistryException", "Either Arn, or Type and TypeName, must be specified")
	}
	t := s.config.Types.Type(x.TypeName)
	if t == nil {
		return nil, typeNotFound(x.TypeName)
	}
	return struct {
		typeSummary
		Schema, ProvisioningType, Visibility, DeprecatedStatus string
	}{typeSummary{"RESOURCE", t.TypeName}, t.Document, t.provisioning(), "PUBLIC", "LIVE"}, nil
}

// listTypes gives nothing unless it is asked for public types: the default is an account's private ones.
func (s *Server) listTypes(_ *exchange, form url.Values) (any, *refusal) {
	provisioning := form.Get("ProvisioningType")
	names := slices.DeleteFunc(s.config.Types.Names(), func(name string) bool {
		return form.Get("Visibility") != "PUBLIC" || cmp.Or(form.Get("Type"), "RESOURCE") != "RESOURCE" ||
			!strings.HasPrefix(name, form.Get("Filters.TypeNamePrefix")) ||
			provisioning != "" && s.config.Types.Type(name).provisioning() != provisioning
	})
	maxResults, err := strconv.Atoi(cmp.Or(form.Get("MaxResults"), "0"))
	if err != nil {
		return nil, invalid("MaxResults is not a number")
	}
	from, to, next, refused := page(form.Get("NextToken"), maxResults, s.config.PageSize, len(names))
	if refused != nil {
		return nil, refused
	}
	output := struct {
		Summaries []typeSummary `xml:"TypeSummaries>member"`
		NextToken *string
	}{NextToken: next}
	for _, name := range names[from:to] {
		output.Summaries = append(output.Summaries, typeSummary{"RESOURCE", name})
	}
	return output, nil
}
