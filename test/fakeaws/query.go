package fakeaws

import (
	"encoding/xml"
	"fmt"
	"net/http"
	"net/url"
)

// queryOperations are the operations of the services that speak AWS's Query protocol.
var queryOperations = map[string]struct {
	service string
	operate func(*Server, *exchange, url.Values) (any, *refusal)
}{
	"DescribeType":      {"cloudformation", (*Server).describeType},
	"ListTypes":         {"cloudformation", (*Server).listTypes},
	"GetCallerIdentity": {"sts", (*Server).callerIdentity},
	"AssumeRole":        {"sts", (*Server).assumeRole},
}

func (s *Server) serveQuery(w http.ResponseWriter, r *http.Request, body []byte) {
	form, err := url.ParseQuery(string(body))
	action := form.Get("Action")
	operation, known := queryOperations[action]
	var output any
	refused := refuse("InvalidAction", "Could not find operation %s", action)
	if known && err == nil {
		x := &exchange{service: operation.service, Call: Call{Operation: action, TypeName: form.Get("TypeName"), Identifier: form.Get("RoleArn")}}
		refused = s.answer(r, x, func() (refused *refusal) {
			output, refused = operation.operate(s, x, form)
			return refused
		})
	}
	w.Header().Set("Content-Type", "text/xml")
	outer, inner := action+"Response", action+"Result"
	if refused != nil {
		w.WriteHeader(refused.status())
		outer, inner = "ErrorResponse", "Error"
		output = struct{ Type, Code, Message string }{"Sender", refused.code, refused.message}
	}
	fmt.Fprintf(w, "<%s>", outer)
	_ = xml.NewEncoder(w).EncodeElement(output, xml.StartElement{Name: xml.Name{Local: inner}})
	fmt.Fprintf(w, "</%s>", outer)
}
