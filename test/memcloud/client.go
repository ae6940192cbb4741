package memcloud

import (
	"context"
	"fmt"
	"slices"

	"github.com/trueup-iac/trueup/engine/model"
	"github.com/trueup-iac/trueup/plugins/resource"
)

type client struct {
	cloud    *Cloud
	region   string
	writable bool
}

func (*client) Parallelism() int { return 8 }
func (*client) Close() error     { return nil }

// serve runs one call between the cloud's hooks.
func (c *client) serve(ctx context.Context, call Call, work func() (*resource.Result, error)) (*resource.Result, error) {
	call.Region = c.region
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if !c.writable && call.Verb != "read" {
		return nil, resource.Errorf(resource.Denied, "%s needs write access", call.Verb)
	}
	if !model.IsPlain(call.Sent) {
		return nil, resource.Errorf(resource.Invalid, "%s is not plain", model.Display(call.Sent))
	}
	if c.cloud.Before != nil {
		if err := c.cloud.Before(call); err != nil {
			return nil, err
		}
	}
	c.cloud.mu.Lock()
	result, err := work()
	if result != nil {
		call.ID = result.NativeID
	}
	c.cloud.calls = append(c.cloud.calls, call)
	c.cloud.mu.Unlock()
	if err == nil && c.cloud.After != nil {
		err = c.cloud.After(call)
	}
	return result, err
}

func (c *client) find(id string) (*stored, error) {
	if found := c.cloud.resources[id]; found != nil && found.region == c.region {
		return found, nil
	}
	return nil, resource.Errorf(resource.NotFound, "%q does not exist", id)
}

func (c *client) read(id string) (*resource.Result, error) {
	found, err := c.find(id)
	if err != nil {
		return nil, err
	}
	shown, _ := c.cloud.show(found.schema.Root(), found.properties).(model.Object)
	return &resource.Result{NativeID: id, Properties: shown}, nil
}

func (c *client) Read(ctx context.Context, request *resource.ReadRequest) (*resource.Result, error) {
	return c.serve(ctx, Call{Verb: "read", ID: request.NativeID}, func() (*resource.Result, error) { return c.read(request.NativeID) })
}

func (c *client) Create(ctx context.Context, request *resource.CreateRequest) (*resource.Result, error) {
	return c.serve(ctx, Call{Verb: "create", Sent: request.Properties}, func() (*resource.Result, error) {
		if id, known := c.cloud.byToken[request.Token]; known {
			return c.read(id)
		}
		identifier := request.Schema.Identifier[0]
		id := request.Properties.Text(identifier)
		if id == "" {
			c.cloud.made++
			id = fmt.Sprintf("id-%d", c.cloud.made)
		}
		if c.cloud.resources[id] != nil {
			return nil, resource.Errorf(resource.AlreadyExists, "%q exists", id)
		}
		c.cloud.resources[id] = &stored{schema: request.Schema, region: c.region}
		c.cloud.set(id, c.cloud.respell(request.Properties.With(identifier, model.String(id))))
		c.cloud.byToken[request.Token] = id
		return c.read(id)
	})
}

func (c *client) Update(ctx context.Context, request *resource.UpdateRequest) (*resource.Result, error) {
	return c.serve(ctx, Call{Verb: "update", ID: request.NativeID, Sent: request.Desired}, func() (*resource.Result, error) {
		found, err := c.find(request.NativeID)
		if err != nil {
			return nil, err
		}
		next, at := c.cloud.respell(request.Desired), request.Schema.Root()
		if !slices.Equal(createOnlyLeaves(at, "", false, found.properties), createOnlyLeaves(at, "", false, next)) {
			return nil, resource.Errorf(resource.NeedsReplacement, "a create-only property of %q would change", request.NativeID)
		}
		identifier := request.Schema.Identifier[0]
		c.cloud.set(request.NativeID, next.With(identifier, found.properties[identifier]))
		return c.read(request.NativeID)
	})
}

func (c *client) Delete(ctx context.Context, request *resource.DeleteRequest) error {
	_, err := c.serve(ctx, Call{Verb: "delete", ID: request.NativeID}, func() (*resource.Result, error) {
		if _, err := c.find(request.NativeID); err != nil {
			return nil, err
		}
		if users := c.cloud.users[model.String(request.NativeID)]; users > 0 {
			return nil, resource.Errorf(resource.InUse, "%q is still used", request.NativeID)
		}
		c.cloud.remove(request.NativeID)
		return nil, nil
	})
	return err
}

func (c *client) Resume(ctx context.Context, request *resource.ResumeRequest) (*resource.Result, error) {
	return c.serve(ctx, Call{Verb: "resume", ID: request.NativeID}, func() (*resource.Result, error) {
		if request.Action == model.Create {
			// Asking spends the token, so that a create which arrives later cannot make the answer wrong.
			id := c.cloud.byToken[request.Token]
			c.cloud.byToken[request.Token] = id
			return c.read(id)
		}
		return c.read(request.NativeID)
	})
}

func (c *client) List(ctx context.Context, request *resource.ListRequest) (*resource.ListResult, error) {
	c.cloud.mu.Lock()
	defer c.cloud.mu.Unlock()
	page := &resource.ListResult{}
	for id, found := range c.cloud.resources {
		if found.schema.Type == request.Schema.Type && found.region == c.region {
			page.NativeIDs = append(page.NativeIDs, id)
		}
	}
	return page, ctx.Err()
}
