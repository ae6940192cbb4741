package fakegithub

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"unicode/utf8"

	"github.com/google/go-github/v62/github"
)

const (
	maxBodyCharacters  = 65536
	maxTitleCharacters = 256
)

// refusal is an error answer in GitHub's shape.
type refusal struct {
	Message       string         `json:"message"`
	Errors        []github.Error `json:"errors,omitempty"`
	Documentation string         `json:"documentation_url"`
	Status        int            `json:"status,string"`
}

var (
	errNotFound  = refuse(http.StatusNotFound, "Not Found")
	errForbidden = refuse(http.StatusForbidden, "Resource not accessible by integration")
)

func (r *refusal) Error() string { return fmt.Sprintf("%d %s %v", r.Status, r.Message, r.Errors) }

func (r *refusal) send(w http.ResponseWriter) {
	w.Header().Set("Content-Type", "application/json; charset=utf-8")
	w.WriteHeader(r.Status)
	_ = json.NewEncoder(w).Encode(r)
}

func refuse(status int, message string) *refusal {
	return &refusal{Status: status, Message: message, Documentation: "https://docs.github.com/rest"}
}

func unprocessable(format string, args ...any) error {
	return refuse(http.StatusUnprocessableEntity, fmt.Sprintf(format, args...))
}

func invalid(resource, field, code, message string) error {
	r := refuse(http.StatusUnprocessableEntity, "Validation Failed")
	r.Errors = []github.Error{{Resource: resource, Field: field, Code: code, Message: message}}
	return r
}

func checkPresent(resource, field, text string) error {
	if strings.TrimSpace(text) == "" {
		return invalid(resource, field, "missing_field", field+" cannot be blank")
	}
	return nil
}

func checkLength(resource, field, text string, limit int) error {
	if utf8.RuneCountInString(text) > limit {
		return invalid(resource, field, "custom", fmt.Sprintf("%s is too long (maximum is %d characters)", field, limit))
	}
	return nil
}

func checkSize(resource, field, text string, limit int) error {
	if len(text) > limit {
		return invalid(resource, field, "custom", fmt.Sprintf("%s exceeds a maximum bytesize of %d", field, limit))
	}
	return nil
}

func checkOneOf(field, value string, allowed ...string) error {
	for _, choice := range allowed {
		if value == choice {
			return nil
		}
	}
	return unprocessable("Invalid request.\n\nFor '%s', %q is not a member of %q.", field, value, allowed)
}
