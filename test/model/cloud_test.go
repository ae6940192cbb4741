package model_test

import (
	"context"
	"fmt"

	"github.com/trueup-iac/trueup/engine/model"
	"github.com/trueup-iac/trueup/plugins/resource"
	"github.com/trueup-iac/trueup/test/memcloud"
)

// proof is how a provider finds out what became of a create.
type proof string

const (
	looksUp     proof = "looks its token up"
	sendsAgain  proof = "sends it again with its token"
	cannotProve proof = "cannot tell"
)

// plugin is one process's way to the history's cloud.
type plugin struct {
	*memcloud.Cloud
	from *process
}

func (p plugin) Open(ctx context.Context, config model.Object, access resource.Access) (resource.Client, error) {
	inner, err := p.Cloud.Open(ctx, config, access)
	if access == resource.WriteAccess && p.from.pullRequest {
		p.from.do(func() { p.from.history.requirePrivilege(p.from, "take write access") })
	}
	return &client{Client: inner, process: p.from, writable: access == resource.WriteAccess}, err
}

type client struct {
	resource.Client
	*process
	writable bool
}

// call sends a request, whose work may outlive its context. A failure quotes what was sent, as clouds do.
func (c *client) call(r *request, sent model.Object, work func(context.Context) (*resource.Result, error)) (*resource.Result, error) {
	answer := make(chan *resource.Result, 1)
	r.effect = func() error {
		result, err := work(context.Background())
		answer <- result
		return err
	}
	err := c.ask(r)
	var result *resource.Result
	if code := resource.CodeOf(err); (err == nil || code == resource.Failed) && len(answer) > 0 {
		result = <-answer
	}
	if result != nil && err != nil && sent != nil && r.key != result.NativeID {
		c.do(func() { c.history.failed[result.NativeID] = true })
	}
	if err != nil {
		err = fmt.Errorf("%w, given %s", err, model.Display(sent))
	}
	return result, err
}

func (c *client) Read(ctx context.Context, read *resource.ReadRequest) (*resource.Result, error) {
	r := &request{class: cloudRead, name: "read " + read.NativeID, accept: alive(ctx)}
	return c.call(r, nil, func(ctx context.Context) (*resource.Result, error) {
		if c.writable {
			c.lastLook[read.NativeID] = c.history.author.serial
		}
		return c.Client.Read(ctx, read)
	})
}

func (c *client) Create(ctx context.Context, create *resource.CreateRequest) (*resource.Result, error) {
	h := c.history
	// A token makes a create harmless however late it comes, so one that has set out is not called back.
	onTheWire := ctx.Err() == nil && h.proof != cannotProve
	r := &request{class: cloudWrite, name: "create " + create.Properties.Text("Who"), key: create.Token, accept: func() error {
		if ctx.Err() != nil && onTheWire {
			h.fired["(creates that came after their lease)"]++
			return nil
		}
		if ctx.Err() == nil {
			h.judgeCreate(c.process, create.Properties)
		}
		return ctx.Err()
	}}
	return c.call(r, create.Properties, func(ctx context.Context) (*resource.Result, error) { return c.create(ctx, create) })
}

func (c *client) create(ctx context.Context, create *resource.CreateRequest) (*resource.Result, error) {
	h := c.history
	if h.refused[create.Token] {
		return nil, resource.Errorf(resource.Invalid, "the request with this token has failed")
	}
	if _, again := h.made[create.Token]; !again {
		if err := h.requireTargets(create.Properties); err != nil {
			h.refused[create.Token] = true
			return nil, err
		}
	}
	result, err := c.Client.Create(ctx, create)
	if _, again := h.made[create.Token]; err == nil && !again {
		h.created(create.Token, result.NativeID, create.Properties)
	}
	h.refused[create.Token] = err != nil
	return result, err
}

// requireTargets refuses a resource that would hold, or live in, one that does not exist.
func (h *history) requireTargets(properties model.Object) error {
	for _, name := range []string{"Holds", "Owner"} {
		if id := properties.Text(name); id != "" && h.cloud.Get(id) == nil {
			return resource.Errorf(resource.Invalid, "%s names %q, which does not exist", name, id)
		}
	}
	return nil
}

func (c *client) Update(ctx context.Context, update *resource.UpdateRequest) (*resource.Result, error) {
	h := c.history
	r := &request{class: cloudWrite, name: "update " + update.NativeID, key: update.NativeID, accept: func() error {
		if ctx.Err() == nil {
			h.judgeUpdate(c.process, update.NativeID, update.Desired)
		}
		return ctx.Err()
	}}
	return c.call(r, update.Desired, func(ctx context.Context) (*resource.Result, error) {
		if err := h.requireTargets(update.Desired); err != nil {
			return nil, err
		}
		h.noteSecret(update.Desired)
		h.say("  %s updates %s to %s", c.process, update.NativeID, model.Display(update.Desired.With("Password", nil)))
		return c.Client.Update(ctx, update)
	})
}

func (c *client) Delete(ctx context.Context, remove *resource.DeleteRequest) error {
	h := c.history
	r := &request{class: cloudWrite, name: "delete " + remove.NativeID, key: remove.NativeID, accept: func() error {
		if ctx.Err() == nil {
			h.judgeDelete(c.process, remove.NativeID)
		}
		return ctx.Err()
	}}
	_, err := c.call(r, nil, func(ctx context.Context) (*resource.Result, error) {
		err := c.Client.Delete(ctx, remove)
		if err == nil {
			h.deleted[remove.NativeID] = true
			h.say("  %s deletes %s", c.process, remove.NativeID)
		}
		return nil, err
	})
	return err
}

// Resume first waits for the call, if that is still running.
func (c *client) Resume(ctx context.Context, resume *resource.ResumeRequest) (*resource.Result, error) {
	h := c.history
	r := &request{class: cloudWrite, name: "resume " + resume.NativeID + resume.Properties.Text("Who"), accept: alive(ctx)}
	return c.call(r, resume.Properties, func(ctx context.Context) (*resource.Result, error) {
		h.fired["(resumed calls)"]++
		h.catchUp(func(m *meanwhile) bool { return m.key != "" && (m.key == resume.Token || m.key == resume.NativeID) })
		switch {
		case resume.Action != model.Create:
			h.takeForDefault(resume.NativeID)
		case h.proof == cannotProve:
			return nil, resource.Errorf(resource.OutcomeUnknown, "there is no token to ask about")
		case h.proof == sendsAgain:
			// Whatever comes of it, the token now has its answer.
			_, _ = c.create(ctx, &resource.CreateRequest{Schema: resume.Schema, Properties: resume.Properties, Token: resume.Token})
		}
		return c.Client.Resume(ctx, resume)
	})
}
