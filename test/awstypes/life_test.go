package awstypes

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/trueup-iac/trueup/engine/model"
	"github.com/trueup-iac/trueup/plugins/aws/schema"
	"github.com/trueup-iac/trueup/plugins/resource"
	"github.com/trueup-iac/trueup/test/fakeaws"
	"github.com/trueup-iac/trueup/test/rig"
)

// specimen is one type's instance, and what became of it.
type specimen struct {
	*fakeaws.Type
	// second is nil where no update is possible.
	first, second fakeaws.Properties

	created, updated, deleted bool
	// failure is the first thing that went wrong.
	failure string
}

func newSpecimen(t *fakeaws.Type) *specimen {
	g, s := newGenerator(t), &specimen{Type: t}
	s.first, _ = g.value(&t.Shape, nil).(fakeaws.Properties)
	if s.first == nil {
		s.fail("generate", "no value fits the schema")
	} else if t.Can("update") {
		s.second = g.change(&t.Shape, nil, s.first)
	}
	return s
}

func (s *specimen) fail(stage, cause string) {
	if s.failure == "" {
		s.failure = stage + ": " + cause
	}
}

// batch is a forma with one instance each of many types, on a cloud and a state of its own.
type batch struct {
	t         *testing.T
	project   *rig.Project
	cloud     *fakeaws.Server
	describer resource.Describer
	specimens map[string]*specimen
}

// registry tells the writer of instances which kind of Pkl value each property takes.
type registry struct{ *fakeaws.Catalog }

func (r registry) TypeNames(context.Context) ([]string, error) { return r.Names(), nil }

func (r registry) Schema(_ context.Context, name string) ([]byte, error) {
	if t := r.Type(name); t != nil {
		return []byte(t.Document), nil
	}
	return nil, resource.Errorf(resource.NotFound, "there is no type %q", name)
}

// report is the part of `--output json` that tells what went wrong.
type report struct {
	Changes []struct {
		Address    model.Address
		Action     string
		Properties json.RawMessage
	}
	Drift []struct {
		Address model.Address
		Path    string
	}
	Outcome *struct {
		Stacks []struct{ Failures []model.Failure }
	}
	Errors model.Problems
}

// live takes specimens from their Pkl schemas to their deletion. A failure that concerns one type is recorded on it.
func live(t *testing.T, types *fakeaws.Catalog, specimens []*specimen) {
	b := batch{
		t:         t,
		project:   rig.NewProject(t),
		cloud:     fakeaws.Start(t, fakeaws.Config{Types: types, IgnorePatterns: true, SystemTags: true}),
		describer: schema.NewDescriber(registry{types}),
		specimens: map[string]*specimen{},
	}
	b.project.Env = b.cloud.Env()
	for _, s := range specimens {
		b.specimens[s.TypeName] = s
	}
	b.project.MustRun(append([]string{"schema"}, slices.Sorted(maps.Keys(b.specimens))...)...)

	b.converge("create", func(s *specimen) fakeaws.Properties { return s.first })
	for _, s := range specimens {
		s.created = s.failure == ""
	}
	b.cloud.ClearCalls()
	b.converge("update", func(s *specimen) fakeaws.Properties {
		if s.second == nil || !s.created {
			return s.first
		}
		return s.second
	})
	for _, call := range b.cloud.Mutations() {
		if s := b.specimens[call.TypeName]; call.Operation == "UpdateResource" {
			s.updated = s.failure == ""
		} else {
			s.fail("update", "it was replaced")
		}
	}

	b.apply("delete", nil)
	for _, s := range specimens {
		if len(b.cloud.IDs(s.TypeName)) > 0 {
			s.fail("delete", "it is still there")
		} else {
			s.deleted = s.created
		}
	}
}

// converge applies a version of each instance, and checks that the cloud holds it and that nothing is left to do.
func (b batch) converge(stage string, version func(*specimen) fakeaws.Properties) {
	declared := map[string]fakeaws.Properties{}
	for name, s := range b.specimens {
		if s.first != nil {
			declared[name] = version(s)
		}
	}
	b.apply(stage, declared)
	for name, properties := range declared {
		if ids := b.cloud.IDs(name); len(ids) != 1 {
			b.specimens[name].fail(stage, fmt.Sprintf("the cloud has %d of it", len(ids)))
		} else if path := missing(properties, b.cloud.Get(name, ids[0]), nil); path != nil {
			b.specimens[name].fail(stage, "the cloud lacks the declared "+path.String())
		}
	}

	again := b.run("simulate")
	require.Empty(b.t, again.Errors, "simulating after the %s", stage)
	for _, change := range again.Changes {
		b.specimens[change.Address.Type].fail(stage, fmt.Sprintf("still plans to %s %s", change.Action, change.Properties))
	}
	for _, drift := range again.Drift {
		b.specimens[drift.Address.Type].fail(stage, "drifts at "+drift.Path)
	}
}

func (b batch) apply(stage string, declared map[string]fakeaws.Properties) {
	b.project.Write("main.pkl", b.forma(declared))
	applied := b.run("apply", "--yes")
	require.NotNil(b.t, applied.Outcome, "the %s did not start: %v %v", stage, applied.Errors, applied.Drift)
	for _, stack := range applied.Outcome.Stacks {
		for _, failure := range stack.Failures {
			require.Contains(b.t, b.specimens, failure.Address.Type, failure.Message)
			b.specimens[failure.Address.Type].fail(stage, failure.Message)
		}
	}
}

func (b batch) run(args ...string) (r report) {
	result := b.project.Run(append(args, "--output", "json", "main.pkl")...)
	require.NoError(b.t, json.Unmarshal([]byte(result.Stdout), &r), result)
	return r
}

// missing returns a path at which the stored value lacks the declared one, or nil. Objects may have more members,
// and lists another order.
func missing(declared, stored any, path fakeaws.Path) fakeaws.Path {
	switch declared := declared.(type) {
	case fakeaws.Properties:
		object, _ := stored.(fakeaws.Properties)
		for _, name := range slices.Sorted(maps.Keys(declared)) {
			if at := missing(declared[name], object[name], path.To(name)); at != nil {
				return at
			}
		}
		return nil
	case []any:
		list, _ := stored.([]any)
		for _, item := range declared {
			if !slices.ContainsFunc(list, func(held any) bool { return missing(item, held, path) == nil }) {
				return path
			}
		}
		if len(list) > len(declared) {
			return path
		}
		return nil
	case json.Number:
		if number, _ := declared.Float64(); stored == number {
			return nil
		}
	}
	if declared != stored {
		return path
	}
	return nil
}
