package histories

import (
	"context"
	"sync"

	"github.com/trueup-iac/trueup/bot"
	"github.com/trueup-iac/trueup/engine/model"
	"github.com/trueup-iac/trueup/plugins/resource"
	"github.com/trueup-iac/trueup/test/memcloud"
)

// thing is a resource's properties by their names in the cloud. It is nil where there is no resource.
type thing map[string]string

// compared are the properties whose values stand in the code.
var compared = []string{"Zone", "Note", "Size"}

func thingOf(properties model.Object) thing {
	if properties == nil {
		return nil
	}
	found := thing{}
	for _, name := range append([]string{"Id", "Name", "Peer"}, compared...) {
		found[name] = properties.Text(name)
	}
	return found
}

// mutation is a change to the cloud. A person's has no task.
type mutation struct {
	label         string
	before, after thing
	task          bot.Task
	// began is when the task started.
	began, at int64
}

// cloud logs every change, whoever makes it.
type cloud struct {
	*memcloud.Cloud
	mutex sync.Mutex
	log   []mutation
	// judged counts the mutations that the oracle has seen.
	judged int
}

func newCloud() *cloud { return &cloud{Cloud: memcloud.New()} }

func (c *cloud) things() (all []thing) {
	for _, id := range c.IDs() {
		all = append(all, thingOf(c.Get(id)))
	}
	return all
}

// change logs what an action did to a resource. It returns the id of one that it has made.
func (w *world) change(made mutation, id string, action func() string) {
	c := w.cloud
	c.mutex.Lock()
	defer c.mutex.Unlock()
	made.before = thingOf(c.Get(id))
	made.after = thingOf(c.Get(action()))
	if made.label = made.before["Name"]; made.label == "" {
		made.label = made.after["Name"]
	}
	if made.at = w.tick(); made.label != "" {
		c.log = append(c.log, made)
		w.note("    cloud: %v → %v", made.before, made.after)
	}
}

// plugin is the cloud as one process reaches it.
type plugin struct {
	*memcloud.Cloud
	process *process
}

func (p plugin) Open(ctx context.Context, config model.Object, access resource.Access) (resource.Client, error) {
	inner, err := p.Cloud.Open(ctx, config, access)
	return client{inner, p.process}, err
}

type client struct {
	resource.Client
	process *process
}

type answer = func() (*resource.Result, error)

func (c client) through(at place, do answer) (result *resource.Result, err error) {
	if err := c.process.call(at, func() error { result, err = do(); return err }); err != nil {
		return nil, err
	}
	return result, nil
}

func (c client) mutate(id string, do answer) (*resource.Result, error) {
	return c.through(cloudWrite, func() (result *resource.Result, err error) {
		c.process.world.change(mutation{task: c.process.task, began: c.process.began}, id, func() string {
			if result, err = do(); result != nil {
				return result.NativeID
			}
			return id
		})
		return result, err
	})
}

func (c client) Read(ctx context.Context, request *resource.ReadRequest) (*resource.Result, error) {
	return c.through(cloudRead, func() (*resource.Result, error) { return c.Client.Read(ctx, request) })
}

func (c client) Resume(ctx context.Context, request *resource.ResumeRequest) (*resource.Result, error) {
	return c.through(cloudRead, func() (*resource.Result, error) { return c.Client.Resume(ctx, request) })
}

func (c client) Create(ctx context.Context, request *resource.CreateRequest) (*resource.Result, error) {
	return c.mutate("", func() (*resource.Result, error) { return c.Client.Create(ctx, request) })
}

func (c client) Update(ctx context.Context, request *resource.UpdateRequest) (*resource.Result, error) {
	return c.mutate(request.NativeID, func() (*resource.Result, error) { return c.Client.Update(ctx, request) })
}

func (c client) Delete(ctx context.Context, request *resource.DeleteRequest) error {
	_, err := c.mutate(request.NativeID, func() (*resource.Result, error) { return nil, c.Client.Delete(ctx, request) })
	return err
}
