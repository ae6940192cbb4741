// Package fakeaws is a strict stand-in for AWS Cloud Control, with the parts of CloudFormation
// and STS that its users need. Resource schemas drive it, and it shares no code with the product.
package fakeaws

import (
	"crypto/rand"
	"io"
	mathrand "math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials"
)

// The account and region of the credentials in [Server.Env].
const (
	Account = "111111111111"
	Region  = "us-east-1"
)

const dummyKey = "dummy"

// Config is what cannot change while a server runs.
type Config struct {
	// Types are the resource types that exist.
	Types *Catalog
	// PageSize is the length of a page of resources, 25 if unset.
	PageSize int
	// IgnorePatterns accepts strings that do not match their schema's pattern.
	IgnorePatterns bool
	// SystemTags adds [SystemTag] to every resource that has tags in its schema.
	SystemTags bool
	// AccessKey is accepted beside the one in [Server.Env], for a process that also signs for another server.
	AccessKey string
}

// Server is a running stand-in. Its embedded [Place] is [Region] in [Account].
type Server struct {
	Place
	// URL is the endpoint of all three services.
	URL string

	t      testing.TB
	config Config

	mu       sync.Mutex
	regions  map[location]*region
	keys     map[string]caller
	roles    map[string]Access
	shuffler *mathrand.Rand
	serial   int
	traffic
}

// Start runs a server on the loopback interface until the test ends.
func Start(t testing.TB, config Config) *Server {
	t.Helper()
	if config.PageSize == 0 {
		config.PageSize = 25
	}
	s := &Server{
		t:        t,
		config:   config,
		regions:  map[location]*region{},
		keys:     map[string]caller{dummyKey: {account: Account}},
		roles:    map[string]Access{},
		shuffler: mathrand.New(mathrand.NewPCG(1, 2)),
	}
	if config.AccessKey != "" {
		s.keys[config.AccessKey] = caller{account: Account}
	}
	s.Place = s.In(Account, Region)
	listener := httptest.NewServer(http.HandlerFunc(s.serve))
	t.Cleanup(listener.Close)
	s.URL = listener.URL
	return s
}

// Env returns NAME=VALUE pairs that point an AWS SDK at this server and at nothing else.
func (s *Server) Env() []string {
	return []string{
		"AWS_ACCESS_KEY_ID=" + dummyKey,
		"AWS_SECRET_ACCESS_KEY=" + dummyKey,
		"AWS_SESSION_TOKEN=",
		"AWS_PROFILE=",
		"AWS_CONFIG_FILE=" + os.DevNull,
		"AWS_SHARED_CREDENTIALS_FILE=" + os.DevNull,
		"AWS_REGION=" + Region,
		"AWS_ENDPOINT_URL=" + s.URL,
		"AWS_EC2_METADATA_DISABLED=true",
	}
}

// Setenv sets [Server.Env] in this process until the test ends.
func (s *Server) Setenv() {
	for _, pair := range s.Env() {
		name, value, _ := strings.Cut(pair, "=")
		s.t.Setenv(name, value)
	}
}

// SDKConfig configures a client of this server that never retries.
func (s *Server) SDKConfig() aws.Config {
	return aws.Config{
		Region:       Region,
		BaseEndpoint: &s.URL,
		Credentials:  credentials.NewStaticCredentialsProvider(dummyKey, dummyKey, ""),
		Retryer:      func() aws.Retryer { return aws.NopRetryer{} },
	}
}

// exchange is one call while it is being answered.
type exchange struct {
	Call
	caller  caller
	service string
	fault   Fault
}

var credentialScope = regexp.MustCompile(`Credential=([^/]+)/\d{8}/([^/]+)/([^/]+)/aws4_request`)

func (s *Server) serve(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return
	}
	w.Header().Set("X-Amzn-Requestid", rand.Text())
	if r.Header.Get("X-Amz-Target") != "" {
		s.serveCloudControl(w, r, body)
	} else {
		s.serveQuery(w, r, body)
	}
}

// answer does what all operations share: latency, credentials, faults and the log.
func (s *Server) answer(r *http.Request, x *exchange, operate func() *refusal) *refusal {
	s.mu.Lock()
	latency, watch := s.latency, s.watch
	s.mu.Unlock()
	time.Sleep(latency)

	s.mu.Lock()
	refused := s.authenticate(r, x)
	if refused == nil {
		refused = s.disturb(x)
	}
	if refused == nil {
		refused = operate()
	}
	if refused != nil {
		x.Error = refused.code
	}
	s.calls = append(s.calls, x.Call)
	s.mu.Unlock()

	if watch != nil {
		watch(x.Call)
	}
	if x.fault.LoseAnswer {
		panic(http.ErrAbortHandler)
	}
	return refused
}

func (s *Server) authenticate(r *http.Request, x *exchange) *refusal {
	scope := credentialScope.FindStringSubmatch(r.Header.Get("Authorization"))
	if scope == nil {
		return refuse("MissingAuthenticationTokenException", "Missing Authentication Token")
	}
	who, known := s.keys[scope[1]]
	if !known || who.sessionToken != r.Header.Get("X-Amz-Security-Token") {
		return refuse("UnrecognizedClientException", "The security token included in the request is invalid.")
	}
	if scope[3] != x.service {
		return refuse("InvalidSignatureException", "Credential should be scoped to correct service: '%s'.", x.service)
	}
	x.caller, x.Account, x.Role, x.Region = who, who.account, who.role, scope[2]
	if who.access == ReadOnly && x.Mutates() {
		return refuse("AccessDeniedException", "User: %s is not authorized to perform: cloudformation:%s", who.arn(), x.Operation)
	}
	return nil
}
