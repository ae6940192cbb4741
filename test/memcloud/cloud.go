// Package memcloud is a cloud in memory, for testing the engine on behaviour that files do not have. Like a real
// one it assigns ids, fills in defaults, reorders lists, hides write-only values and refuses what it must.
package memcloud

import (
	"context"
	"maps"
	"math/rand/v2"
	"slices"
	"sync"

	"github.com/trueup-iac/trueup/engine/model"
	"github.com/trueup-iac/trueup/plugins/resource"
)

// Call is one request that the cloud received.
type Call struct {
	// Verb is "create", "read", "update", "delete" or "resume".
	Verb   string
	Region string
	ID     string
	// Sent holds the properties of a create or an update.
	Sent model.Object
}

// Cloud is the plugin for the namespace "Mem". Set its hooks only while no call is running.
type Cloud struct {
	// Respell changes what is stored, as a cloud that fills in defaults or normalises values does.
	Respell func(properties model.Object) model.Object
	// Before can fail a call that has done nothing, and After one that has done its work.
	Before, After func(Call) error

	mu        sync.Mutex
	random    *rand.Rand
	resources map[string]*stored
	byToken   map[string]string
	// users counts the mentions of an id in the properties Holds and Owner. What they name cannot be deleted.
	users map[model.String]int
	made  int
	calls []Call
}

type stored struct {
	schema     *model.Schema
	region     string
	properties model.Object
}

// New returns an empty cloud.
func New() *Cloud {
	return &Cloud{
		random:    rand.New(rand.NewPCG(1, 2)),
		resources: map[string]*stored{}, byToken: map[string]string{}, users: map[model.String]int{},
	}
}

// Namespace is "Mem".
func (*Cloud) Namespace() string { return "Mem" }

// Locate points at the setting "region".
func (*Cloud) Locate(config model.Object) (model.Location, error) {
	return model.Location{"region": config.Text("region")}, nil
}

// Open returns a client, which may change nothing unless it has write access.
func (c *Cloud) Open(_ context.Context, config model.Object, access resource.Access) (resource.Client, error) {
	return &client{cloud: c, region: config.Text("region"), writable: access == resource.WriteAccess}, nil
}

// IDs returns the id of every resource, in order.
func (c *Cloud) IDs() []string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Sorted(maps.Keys(c.resources))
}

// Get returns what is stored, write-only values included, or nil.
func (c *Cloud) Get(id string) model.Object {
	c.mu.Lock()
	defer c.mu.Unlock()
	if found := c.resources[id]; found != nil {
		return found.properties
	}
	return nil
}

// InUse reports whether another resource holds or lives in this one, so that it cannot be deleted.
func (c *Cloud) InUse(id string) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.users[model.String(id)] > 0
}

// Edit sets or, with a nil value, removes a value by hand.
func (c *Cloud) Edit(id string, path model.Path, value model.Value) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.set(id, path.Set(c.resources[id].properties, value))
}

// Remove deletes a resource by hand.
func (c *Cloud) Remove(id string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.remove(id)
}

func (c *Cloud) remove(id string) {
	if c.resources[id] != nil {
		c.set(id, nil)
		delete(c.resources, id)
	}
}

func (c *Cloud) set(id string, properties model.Object) {
	c.countUses(c.resources[id].properties, -1)
	c.countUses(properties, 1)
	c.resources[id].properties = properties
}

func (c *Cloud) countUses(properties model.Object, by int) {
	model.Walk(model.List{properties["Holds"], properties["Owner"]}, func(leaf model.Value) {
		if id, ok := leaf.(model.String); ok {
			c.users[id] += by
		}
	})
}

// TakeCalls returns the calls since it was last called.
func (c *Cloud) TakeCalls() []Call {
	c.mu.Lock()
	defer c.mu.Unlock()
	calls := c.calls
	c.calls = nil
	return calls
}
