package fakeaws

import (
	"encoding/json"

	"github.com/stretchr/testify/require"
)

// Place is one region of one account, in which a test acts by hand. Nothing done here is logged or disturbed.
type Place struct {
	server *Server
	at     location
}

// In returns a region of an account.
func (s *Server) In(account, region string) Place { return Place{s, location{account, region}} }

// IDs returns the sorted identifiers of a type's resources.
func (p Place) IDs(typeName string) (ids []string) {
	p.use(func(g *region) { ids = sortedKeys(g.resources[typeName]) })
	return ids
}

// Count returns the number of resources of all types.
func (p Place) Count() (count int) {
	p.use(func(g *region) {
		for _, resources := range g.resources {
			count += len(resources)
		}
	})
	return count
}

// Get returns a copy of what is stored, or nil: with write-only values, with lists in the order
// in which they were sent, and with numbers as float64.
func (p Place) Get(typeName, id string) (model Properties) {
	p.use(func(g *region) {
		if r := g.resources[typeName][id]; r != nil {
			require.NoError(p.server.t, json.Unmarshal([]byte(encode(r.model)), &model))
		}
	})
	return model
}

// Only returns the identifier and properties of a type's one resource. It fails the test unless there is exactly one.
func (p Place) Only(typeName string) (string, Properties) {
	p.server.t.Helper()
	ids := p.IDs(typeName)
	require.Len(p.server.t, ids, 1, "resources of type %s", typeName)
	return ids[0], p.Get(typeName, ids[0])
}

// Create makes a resource from valid properties, and returns its identifier.
func (p Place) Create(typeName string, properties Properties) (id string) {
	p.server.t.Helper()
	p.use(func(g *region) {
		t, refused := p.server.typeFor(typeName, "create")
		require.Nil(p.server.t, refused)
		result, refused := g.prepareCreate(t, &exchange{Call: Call{Document: encode(clone(properties))}})
		require.Nil(p.server.t, refused)
		require.Nil(p.server.t, result.failure)
		result.effect()
		result.resource.missedReads, id = 0, result.resource.id
	})
	return id
}

// Edit changes a resource's properties, as [Place.Get] gives them, with no check.
func (p Place) Edit(typeName, id string, edit func(Properties)) {
	p.server.t.Helper()
	model := p.Get(typeName, id)
	require.NotNil(p.server.t, model, "no %s %s to edit", typeName, id)
	edit(model)
	p.use(func(g *region) { g.store(g.resources[typeName][id], clone(model)) })
}

// Delete removes a resource, even one that is in use.
func (p Place) Delete(typeName, id string) {
	p.server.t.Helper()
	p.use(func(g *region) {
		r := g.resources[typeName][id]
		require.NotNil(p.server.t, r, "no %s %s to delete", typeName, id)
		g.remove(r)
	})
}

func (p Place) use(do func(*region)) {
	p.server.locked(func() { do(p.server.region(p.at)) })
}
