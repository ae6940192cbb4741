package fakeaws

// outcome is what an accepted request will come to.
type outcome struct {
	resource *resource
	effect   func()
	failure  *refusal
}

type mutation struct {
	handler string
	prepare func(g *region, t *Type, x *exchange) (outcome, *refusal)
}

var mutations = map[string]mutation{
	"CreateResource": {"create", (*region).prepareCreate},
	"UpdateResource": {"update", (*region).prepareUpdate},
	"DeleteResource": {"delete", (*region).prepareDelete},
}

const reservedTags = "aws: prefixed tag key names are not allowed for external use"

func (g *region) validator(t *Type) Validator {
	return Validator{Type: t, IgnorePatterns: g.server.config.IgnorePatterns}
}

func (g *region) prepareCreate(t *Type, x *exchange) (outcome, *refusal) {
	var given Properties
	if err := decode(x.Document, &given); err != nil || given == nil {
		return outcome{}, invalid("DesiredState is not a JSON object")
	}
	for _, path := range t.ReadOnlyProperties {
		if len(path.Values(given)) > 0 {
			return outcome{}, invalid("Model validation failed (#%s: read-only property cannot be specified)", path)
		}
	}
	if err := g.validator(t).Check(&t.Shape, nil, given); err != nil {
		return outcome{}, invalid("Model validation failed (%v)", err)
	}
	if t.dropSystemTags(given) {
		return outcome{failure: refuse("InvalidRequest", reservedTags)}, nil
	}
	g.server.serial++
	r := &resource{kind: t, serial: g.server.serial, missedReads: g.server.missedReads}
	model := g.complete(r, given)
	r.id = t.identify(model)
	if g.resources[t.TypeName][r.id] != nil {
		return outcome{failure: refuse("AlreadyExists", "Resource of type '%s' with identifier '%s' already exists.", t.TypeName, r.id)}, nil
	}
	return outcome{resource: r, effect: func() { g.store(r, model) }}, nil
}

func (g *region) prepareUpdate(t *Type, x *exchange) (outcome, *refusal) {
	r := g.find(t, x.Identifier)
	if r == nil {
		return outcome{}, notFound("ResourceNotFoundException", x)
	}
	if refused := r.busy(); refused != nil {
		return outcome{}, refused
	}
	model, refused := g.patch(r, x.Document)
	if refused != nil {
		return outcome{}, refused
	}
	if sendsSystemTags(t, x.Document) {
		return outcome{resource: r, failure: refuse("InvalidRequest", reservedTags)}, nil
	}
	dropped := g.detach(r, model)
	return outcome{resource: r, effect: func() {
		for _, child := range dropped {
			g.remove(child)
		}
		g.store(r, g.complete(r, model))
	}}, nil
}

func (g *region) prepareDelete(t *Type, x *exchange) (outcome, *refusal) {
	r := g.find(t, x.Identifier)
	if r == nil {
		return outcome{failure: notFound("NotFound", x)}, nil
	}
	if refused := r.busy(); refused != nil {
		return outcome{}, refused
	}
	if user := g.user(r); user != nil {
		return outcome{resource: r, failure: refuse("InvalidRequest",
			"The %s '%s' has dependencies and cannot be deleted: it is in use by %s '%s'.", t.noun(), r.id, user.kind.TypeName, user.id)}, nil
	}
	return outcome{resource: r, effect: func() { g.remove(r) }}, nil
}

// busy refuses a second request on a resource. The first moves on, as it would with time.
func (r *resource) busy() *refusal {
	if r.running == nil {
		return nil
	}
	token := r.running.token
	r.running.advance()
	return refuse("ConcurrentOperationException", "Another resource operation is currently being performed on this resource: %s", token)
}

func notFound(code string, x *exchange) *refusal {
	return refuse(code, "Resource of type '%s' with identifier '%s' was not found.", x.TypeName, x.Identifier)
}
