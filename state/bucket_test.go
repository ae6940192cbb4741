package state

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trueup-iac/trueup/test/minio"
)

func remoteStateIsGuarded(t *testing.T, server minio.Server) {
	s := open(t, server.URL("guarded"), Options{})
	assert.Equal(t, "s3://state/guarded", s.URL())
	_, err := s.Keyring(t.Context(), true)
	require.ErrorIs(t, err, ErrNoKeeper)

	large := make([]byte, 20<<20)
	require.NoError(t, s.objects.create(t.Context(), "multipart", large))
	require.ErrorIs(t, s.objects.create(t.Context(), "multipart", large), errTaken)

	mistyped := server
	mistyped.Bucket = "staet"
	_, err = open(t, mistyped.URL(""), Options{}).Load(t.Context())
	require.ErrorContains(t, err, "NoSuchBucket")
	t.Setenv("AWS_SECRET_ACCESS_KEY", "wrong")
	_, err = open(t, server.URL("guarded"), Options{}).Load(t.Context())
	require.ErrorContains(t, err, "SignatureDoesNotMatch")
}

// answering opens a cloud's real client on a loopback server that answers every request with handler.
func answering(t *testing.T, scheme string, handler http.HandlerFunc) *Store {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	host := server.Listener.Addr().String()
	for name, value := range map[string]string{
		"AWS_ACCESS_KEY_ID": "dummy", "AWS_SECRET_ACCESS_KEY": "dummy", "AWS_EC2_METADATA_DISABLED": "true", "AWS_PROFILE": "",
		"AWS_CONFIG_FILE": os.DevNull, "AWS_SHARED_CREDENTIALS_FILE": os.DevNull, "AWS_ENDPOINT_URL": server.URL,
		"STORAGE_EMULATOR_HOST": host, "GCE_METADATA_HOST": host,
		"AZURE_STORAGE_ACCOUNT": "dummy", "AZURE_STORAGE_KEY": "", "AZURE_STORAGE_SAS_TOKEN": "sig=dummy-signature",
	} {
		t.Setenv(name, value)
	}
	return open(t, map[string]string{
		"s3":     "s3://state?use_path_style=true&region=us-east-1&endpoint=" + server.URL,
		"gs":     "gs://state",
		"azblob": "azblob://state?protocol=http&localemu=true&domain=" + host,
	}[scheme], Options{})
}

func TestWhatEachCloudsErrorsMean(t *testing.T) {
	for _, answer := range []struct {
		scheme, code         string
		status               int
		absent, taken, final bool
	}{
		{scheme: "s3", status: 404, code: "NoSuchKey", absent: true, final: true},
		{scheme: "s3", status: 404, code: "NoSuchBucket", final: true},
		{scheme: "s3", status: 403, code: "AccessDenied", final: true},
		{scheme: "s3", status: 301, code: "PermanentRedirect", final: true},
		{scheme: "s3", status: 412, code: "PreconditionFailed", taken: true},
		{scheme: "s3", status: 409, code: "ConditionalRequestConflict"},
		{scheme: "gs", status: 404, code: "NoSuchKey", absent: true, final: true},
		{scheme: "gs", status: 403, code: "AccessDenied", final: true},
		{scheme: "gs", status: 412, code: "conditionNotMet", taken: true},
		{scheme: "azblob", status: 404, code: "BlobNotFound", absent: true, final: true},
		{scheme: "azblob", status: 404, code: "ContainerNotFound", final: true},
		{scheme: "azblob", status: 404, code: "ResourceNotFound", final: true},
		{scheme: "azblob", status: 403, code: "AuthorizationPermissionMismatch", final: true},
		{scheme: "azblob", status: 409, code: "BlobAlreadyExists", taken: true},
		{scheme: "azblob", status: 412, code: "ConditionNotMet", taken: true},
	} {
		t.Run(answer.scheme+" "+answer.code, func(t *testing.T) {
			s := answering(t, answer.scheme, func(w http.ResponseWriter, r *http.Request) {
				_, _ = io.Copy(io.Discard, r.Body)
				conditional := r.Header.Get("If-None-Match") == "*" || r.URL.Query().Get("ifGenerationMatch") == "0"
				assert.Equal(t, r.Method != http.MethodGet, conditional)
				w.Header().Set("X-Ms-Error-Code", answer.code)
				w.WriteHeader(answer.status)
				fmt.Fprintf(w, "<Error><Code>%s</Code></Error>", answer.code)
			})
			_, err := s.objects.read(t.Context(), "key")
			require.Error(t, err)
			assert.Equal(t, answer.absent, errors.Is(err, errAbsent), err)
			err = s.objects.create(t.Context(), "key", []byte("data"))
			require.Error(t, err)
			assert.Equal(t, answer.taken, errors.Is(err, errTaken), err)
			assert.Equal(t, answer.final, isFinal(err), err)
			assert.NotContains(t, err.Error(), "dummy-signature")

			// Google's client reads an object of a missing bucket as absent, so there it is the listing that tells.
			_, err = s.objects.children(t.Context(), stacksPrefix)
			require.Error(t, err)
		})
	}
}

func TestGoogleIsGivenASecondBetweenWritesToOneKey(t *testing.T) {
	var first atomic.Pointer[time.Time]
	s := answering(t, "gs", func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		if r.Method == http.MethodGet {
			w.WriteHeader(http.StatusNotFound)
		} else if first.CompareAndSwap(nil, new(time.Now())) || time.Since(*first.Load()) < time.Second {
			w.WriteHeader(http.StatusTooManyRequests)
		}
		fmt.Fprint(w, "{}")
	})
	require.NoError(t, PutNote(t.Context(), s, 1, "note"))
}

func TestBucketsThatCannotKeepALogAreRefused(t *testing.T) {
	answering(t, "gs", func(http.ResponseWriter, *http.Request) { t.Error("a request was sent") })
	for url, want := range map[string]string{
		"s3://state--use1-az4--x-s3": "in order",
		"gs://state?zonal=true":      "half written",
		"gs://state/a__0x41__":       "__0x",
	} {
		_, err := Open(t.Context(), url, Options{})
		require.ErrorContains(t, err, want)
	}
}

func TestAPullRequestsNoteThatTheBucketWithholdsIsPassedOver(t *testing.T) {
	s := answering(t, "s3", func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(http.StatusForbidden)
		fmt.Fprint(w, "<Error><Code>InvalidObjectState</Code></Error>")
	})
	s.ours.Store(true)
	_, found, err := GetNote[int](t.Context(), s, "pulls", "reviews", "1")
	require.NoError(t, err)
	assert.False(t, found)
	_, _, err = GetNote[int](t.Context(), s, "bot", "ledger")
	require.ErrorContains(t, err, "InvalidObjectState")
}

func TestANetworkErrorDoesNotShowTheSASToken(t *testing.T) {
	s := open(t, memURL(), Options{})
	inject(s).reads(func(string) error {
		return &url.Error{Op: "Get", URL: "http://127.0.0.1/dummy/state/key?sig=dummy-signature", Err: io.EOF}
	})
	_, err := s.Load(t.Context())
	require.ErrorIs(t, err, io.EOF)
	assert.NotContains(t, err.Error(), "dummy-signature")
}
