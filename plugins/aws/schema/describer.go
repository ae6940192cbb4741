// Package schema describes AWS's resource types, from their CloudFormation schemas.
package schema

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"

	"github.com/trueup-iac/trueup/plugins/resource"
)

// Registry is where the schemas come from.
type Registry interface {
	TypeNames(ctx context.Context) ([]string, error)
	// Schema answers resource.NotFound for a name that is not a type's exact one.
	Schema(ctx context.Context, typeName string) ([]byte, error)
}

// Describer is the resource.Describer of AWS. It is not safe for concurrent use.
type Describer struct {
	Registry
	// loaded spares the registry a call for each child of one parent.
	loaded map[string]*document
}

// NewDescriber returns a Describer of the registry's types.
func NewDescriber(registry Registry) *Describer {
	return &Describer{Registry: registry, loaded: map[string]*document{}}
}

// Package describes a target's settings.
func (*Describer) Package() resource.Package {
	text := resource.Value{Kind: resource.Text}
	return resource.Package{
		Namespace: "AWS",
		Doc:       "Amazon Web Services, through the Cloud Control API.",
		Settings: []resource.Field{
			{Name: "region", Value: text, Required: true, Doc: `The region, such as "us-east-1".`},
			{Name: "account", Value: text, Doc: "The account's twelve digits. Credentials of any other account are refused."},
			{Name: "readRole", Value: text, Doc: "The ARN of the role to assume for simulations, drift checks and discovery."},
			{Name: "applyRole", Value: text, Doc: "The ARN of the role to assume for applies."},
		},
	}
}

// Describe describes a type that Cloud Control can manage.
func (d *Describer) Describe(ctx context.Context, typeName string) (*resource.Type, error) {
	schema, err := d.load(ctx, typeName)
	if err != nil {
		return nil, err
	}
	if !schema.manageable() {
		return nil, resource.Errorf(resource.Invalid, "AWS's Cloud Control API cannot create, read and delete %s: use %s",
			schema.TypeName, cmp.Or(corrections[schema.TypeName].instead, "another tool for it, such as CloudFormation"))
	}
	described := describe(schema)
	return described, d.linkParent(ctx, described, schema)
}

func (d *Describer) load(ctx context.Context, typeName string) (*document, error) {
	if d.loaded[typeName] == nil {
		data, err := d.Schema(ctx, typeName)
		if err != nil {
			return nil, err
		}
		schema := &document{}
		if err := json.Unmarshal(data, schema); err != nil {
			return nil, fmt.Errorf("reading the schema of %s: %w", typeName, err)
		}
		d.loaded[typeName] = schema
	}
	return d.loaded[typeName], nil
}
