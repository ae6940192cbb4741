package fakeaws

import (
	"cmp"
	"io"
	"net/http"
	"strings"
)

// input has the members of all Cloud Control operations.
type input struct {
	TypeName, Identifier                       string
	DesiredState, PatchDocument, ResourceModel string
	ClientToken, RequestToken, NextToken       string
	MaxResults                                 int
	ResourceRequestStatusFilter                struct{ Operations, OperationStatuses []string }
}

type description struct{ Identifier, Properties string }

func (s *Server) serveCloudControl(w http.ResponseWriter, r *http.Request, body []byte) {
	var in input
	malformed := decode(string(body), &in)
	x := &exchange{service: "cloudcontrolapi", Call: Call{
		Operation:   strings.TrimPrefix(r.Header.Get("X-Amz-Target"), "CloudApiService."),
		TypeName:    in.TypeName,
		Identifier:  in.Identifier,
		ClientToken: in.ClientToken,
		Document:    cmp.Or(in.DesiredState, in.PatchDocument, in.ResourceModel),
	}}
	var output any
	refused := s.answer(r, x, func() (refused *refusal) {
		if malformed != nil {
			return refuse("SerializationException", "%v", malformed)
		}
		output, refused = s.region(location{x.Account, x.Region}).operate(x, in)
		return refused
	})
	w.Header().Set("Content-Type", "application/x-amz-json-1.0")
	if refused != nil {
		w.WriteHeader(refused.status())
		output = Properties{"__type": "com.amazon.cloudapiservice#" + refused.code, "Message": refused.message}
	}
	_, _ = io.WriteString(w, encode(output))
}

func (g *region) operate(x *exchange, in input) (any, *refusal) {
	switch x.Operation {
	case "CreateResource", "UpdateResource", "DeleteResource":
		return g.submit(x)
	case "GetResource":
		return g.get(x)
	case "ListResources":
		return g.list(in)
	case "GetResourceRequestStatus":
		return g.requestStatus(in.RequestToken)
	case "ListResourceRequests":
		return g.listRequests(in)
	default:
		return nil, refuse("UnknownOperationException", "%s", x.Operation)
	}
}

func (s *Server) typeFor(name, handler string) (*Type, *refusal) {
	t := s.config.Types.Type(name)
	if t == nil {
		return nil, typeNotFound(name)
	}
	if !t.Can(handler) {
		return nil, refuse("UnsupportedActionException", "Resource type %s does not support %s action", name, strings.ToUpper(handler))
	}
	return t, nil
}

func typeNotFound(name string) *refusal {
	return refuse("TypeNotFoundException", "The type '%s' cannot be found.", name)
}

func (g *region) get(x *exchange) (any, *refusal) {
	t, refused := g.server.typeFor(x.TypeName, "read")
	if refused != nil {
		return nil, refused
	}
	if x.Identifier == "" {
		return nil, invalid("Value at 'identifier' failed to satisfy constraint: Member must not be empty")
	}
	r := g.find(t, x.Identifier)
	if r != nil && r.missedReads > 0 {
		r.missedReads--
		r = nil
	}
	if r == nil {
		return nil, notFound("ResourceNotFoundException", x)
	}
	return Properties{"TypeName": t.TypeName, "ResourceDescription": description{r.id, encode(g.readModel(t, g.live(r)))}}, nil
}
