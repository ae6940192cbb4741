package connect

import (
	"context"
	"crypto/rand"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/trueup-iac/trueup/engine/model"
	"github.com/trueup-iac/trueup/plugins/resource"
)

// generators is the client for the resources that the engine makes itself. They exist in state alone, so one that
// was not recorded was never made.
type generators struct{}

var errUnrecorded = resource.Errorf(resource.NotFound, "a generated value exists only in state")

func (generators) Create(_ context.Context, request *resource.CreateRequest) (*resource.Result, error) {
	return generatePassword(request.Token, request.Properties)
}

func (generators) Update(_ context.Context, request *resource.UpdateRequest) (*resource.Result, error) {
	return generatePassword(request.NativeID, request.Desired)
}

func (generators) Read(context.Context, *resource.ReadRequest) (*resource.Result, error) {
	return nil, errUnrecorded
}

func (generators) Resume(context.Context, *resource.ResumeRequest) (*resource.Result, error) {
	return nil, errUnrecorded
}

func (generators) List(context.Context, *resource.ListRequest) (*resource.ListResult, error) {
	return &resource.ListResult{}, nil
}

func (generators) Delete(context.Context, *resource.DeleteRequest) error { return nil }
func (generators) Parallelism() int                                      { return 256 }
func (generators) Close() error                                          { return nil }

// generatePassword draws until the password has a character of every class, since many services insist on that.
func generatePassword(nativeID string, properties model.Object) (*resource.Result, error) {
	classes := []string{"abcdefghijklmnopqrstuvwxyz", "ABCDEFGHIJKLMNOPQRSTUVWXYZ", "0123456789"}
	if symbols := properties.Text("Symbols"); symbols != "" {
		classes = append(classes, symbols)
	}
	digits, _ := model.ScalarText(properties["Length"])
	length, err := strconv.Atoi(digits)
	if err != nil || length < len(classes) {
		return nil, resource.Errorf(resource.Invalid, "a password needs a length of at least %d", len(classes))
	}
	alphabet := []rune(strings.Join(classes, ""))
	slices.Sort(alphabet)
	alphabet = slices.Compact(alphabet)
	password := make([]rune, length)
	for slices.ContainsFunc(classes, func(class string) bool { return !strings.ContainsAny(string(password), class) }) {
		for i := range password {
			index, err := rand.Int(rand.Reader, big.NewInt(int64(len(alphabet))))
			if err != nil {
				return nil, resource.Errorf(resource.Failed, "drawing a password: %w", err)
			}
			password[i] = alphabet[index.Int64()]
		}
	}
	return &resource.Result{NativeID: nativeID, Properties: properties.With("Value", model.String(password))}, nil
}
