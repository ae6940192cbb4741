package fakeaws

import (
	"fmt"
	"net/http"
)

// refusal is an exception that answers a call, or the error code of a request that fails later.
type refusal struct{ code, message string }

func refuse(code, format string, args ...any) *refusal {
	return &refusal{code, fmt.Sprintf(format, args...)}
}

func invalid(format string, args ...any) *refusal {
	return refuse("ValidationException", format, args...)
}

func (r *refusal) status() int {
	switch r.code {
	case "ServiceInternalErrorException", "InternalFailure":
		return http.StatusInternalServerError
	case "HandlerFailureException", "HandlerInternalFailureException", "NetworkFailureException":
		return http.StatusBadGateway
	default:
		return http.StatusBadRequest
	}
}
