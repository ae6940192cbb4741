package aws

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strings"

	sdk "github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials/processcreds"
	"github.com/aws/aws-sdk-go-v2/service/cloudcontrol/types"
	"github.com/aws/smithy-go"
	smithyhttp "github.com/aws/smithy-go/transport/http"

	"github.com/trueup-iac/trueup/plugins/resource"
)

// refusal is a failure in AWS's own words. Its name is a handler's error code, or an exception's less the suffix.
type refusal struct{ name, message string }

// handlerNoise is what the Java SDK inside a handler appends to a service's message.
var handlerNoise = regexp.MustCompile(`\s*\((Service: [^()]*Status Code: [^()]*|SDK Attempt Count: \d+)\)`)

func (r *refusal) Error() string {
	message := strings.TrimSpace(handlerNoise.ReplaceAllString(r.message, ""))
	return fmt.Sprintf("%s (%s)", strings.TrimSuffix(cmp.Or(message, "AWS gave no reason"), "."), r.name)
}

// codes gives the meaning of a refusal's name. Any other name is resource.Failed.
var codes = map[string]resource.Code{
	"NotFound": resource.NotFound, "ResourceNotFound": resource.NotFound,
	"AlreadyExists": resource.AlreadyExists,
	"NotUpdatable":  resource.NeedsReplacement,

	"InvalidRequest": resource.Invalid, "Validation": resource.Invalid, "TypeNotFound": resource.Invalid,
	"UnsupportedAction": resource.Invalid, "PrivateType": resource.Invalid,

	"AccessDenied": resource.Denied, "UnauthorizedTaggingOperation": resource.Denied, "InvalidCredentials": resource.Denied,
	"ExpiredToken": resource.Denied, "UnrecognizedClient": resource.Denied, "InvalidClientTokenId": resource.Denied,
	"InvalidSignature": resource.Denied, "SignatureDoesNotMatch": resource.Denied, "MissingAuthenticationToken": resource.Denied,

	"ResourceConflict": resource.Transient, "ConcurrentOperation": resource.Transient, "ConcurrentModification": resource.Transient,
}

// Handlers file much under InvalidRequest or GeneralServiceException, so some causes show in the message alone.
var (
	saysThrottled = regexp.MustCompile(`(?i)\brate exceeded|request limit exceeded`)
	saysExists    = regexp.MustCompile(`(?i)already exists`)
	saysInUse     = regexp.MustCompile(`(?i)DependencyViolation|DeleteConflict|has dependencies|dependent object|` +
		`\bin use\b|InUse|not empty|must (detach|delete|remove)`)
	// A role or an instance profile takes some seconds to be known in every service.
	saysTooNew = regexp.MustCompile(`(?i)(cannot|can't|could not|unable to) (be )?assume|invalid iam instance profile|` +
		`invalid principal in policy|execution role does not have permissions`)
)

func (r *refusal) isThrottling() bool {
	return r.name == "Throttling" || r.name == "TooManyRequests" || r.name == "RequestLimitExceeded" || saysThrottled.MatchString(r.message)
}

func (r *refusal) code() resource.Code {
	if r.isThrottling() {
		return resource.Transient
	}
	return cmp.Or(codes[r.name], resource.Failed)
}

func refusalOf(err error) *refusal {
	if r, ok := errors.AsType[*refusal](err); ok {
		return r
	}
	return &refusal{}
}

func isThrottling(err error) bool { return refusalOf(err).isThrottling() }

// fromSDK words an SDK error for people. It gives a code only where AWS clearly turned the request down.
func fromSDK(err error) error {
	if _, ok := errors.AsType[*processcreds.ProviderError](err); ok {
		// The SDK's message quotes the process's output, keys and all.
		return resource.Errorf(resource.Denied, "the AWS profile's credential_process failed, or printed no valid credentials")
	}
	if answer, ok := errors.AsType[smithy.APIError](err); ok {
		r := &refusal{name: strings.TrimSuffix(answer.ErrorCode(), "Exception"), message: answer.ErrorMessage()}
		if !r.isThrottling() && r.name != "ConcurrentModification" && isServerTrouble(err, answer) {
			return r
		}
		return &resource.Error{Code: r.code(), Err: r}
	}
	if transport, ok := errors.AsType[*url.Error](err); ok {
		return fmt.Errorf("no answer from AWS: %w", transport.Err)
	}
	if failed, ok := errors.AsType[*smithy.OperationError](err); ok {
		return failed.Err
	}
	return err
}

func isServerTrouble(err error, answer smithy.APIError) bool {
	if response, ok := errors.AsType[*smithyhttp.ResponseError](err); ok {
		if status := response.HTTPStatusCode(); status >= http.StatusInternalServerError || status == http.StatusRequestTimeout {
			return true
		}
	}
	return answer.ErrorFault() == smithy.FaultServer || answer.ErrorCode() == "RequestTimeoutException"
}

// fromEvent returns the failure of a request that has ended, or nil if it succeeded.
func fromEvent(event *types.ProgressEvent) error {
	switch event.OperationStatus {
	case types.OperationStatusSuccess:
		return nil
	case types.OperationStatusCancelComplete:
		return resource.Errorf(resource.Failed, "somebody cancelled the request in AWS")
	}
	r := &refusal{name: cmp.Or(string(event.ErrorCode), string(event.OperationStatus)), message: sdk.ToString(event.StatusMessage)}
	code := r.code()
	if (code == resource.Invalid || code == resource.Failed) && saysTooNew.MatchString(r.message) {
		code = resource.Transient
	}
	return &resource.Error{Code: code, Err: r}
}

// withCode returns the error under another code.
func withCode(code resource.Code, err error) error { return &resource.Error{Code: code, Err: err} }

// leftOpen returns an error with no code, for a failure that does not tell what became of a mutation.
func leftOpen(doing string, err error) error { return errors.New(doing + ": " + err.Error()) }
