// Package minio runs a real MinIO server for tests of S3 state.
package minio

import (
	"io/fs"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/stretchr/testify/require"
	"gocloud.dev/blob/s3blob"

	"github.com/trueup-iac/trueup/test/servers"
)

// AccessKey is the one key that the server knows.
const AccessKey = "trueup-test"

const (
	secretKey = "trueup-test-only"
	region    = "us-east-1"
)

// Server is a MinIO on loopback, with one empty bucket.
type Server struct {
	Endpoint string
	Bucket   string
}

// Start is [Run], and also points this process's AWS settings, and so its children's, at that server alone.
func Start(t testing.TB) Server {
	t.Helper()
	server := Run(t)
	for name, value := range map[string]string{
		"AWS_ACCESS_KEY_ID": AccessKey, "AWS_SECRET_ACCESS_KEY": secretKey, "AWS_SESSION_TOKEN": "", "AWS_PROFILE": "",
		"AWS_CONFIG_FILE": os.DevNull, "AWS_SHARED_CREDENTIALS_FILE": os.DevNull,
		"AWS_ENDPOINT_URL": server.Endpoint, "AWS_EC2_METADATA_DISABLED": "true",
	} {
		t.Setenv(name, value)
	}
	return server
}

// Run runs minio from PATH until the test ends, or skips the test if there is none.
func Run(t testing.TB) Server {
	t.Helper()
	program := servers.Need(t, "minio")
	dir, address := t.TempDir(), servers.FreeAddress(t)
	command := exec.CommandContext(t.Context(), program, "server", "--quiet", "--address", address, filepath.Join(dir, "data"))
	command.Env = []string{
		"HOME=" + dir, "MINIO_UPDATE=off", "MINIO_BROWSER=off",
		"MINIO_ROOT_USER=" + AccessKey, "MINIO_ROOT_PASSWORD=" + secretKey,
	}
	require.NoError(t, command.Start())
	t.Cleanup(func() { _ = command.Wait() })

	server := Server{Endpoint: "http://" + address, Bucket: "state"}
	server.createBucket(t)
	return server
}

// URL returns the state URL of a prefix in the bucket.
func (s Server) URL(prefix string) string {
	return "s3://" + s.Bucket + "/" + prefix + "?endpoint=" + s.Endpoint + "&use_path_style=true&region=" + region
}

// Env returns the variables with which another process reaches the server, by a URL that has no query.
func (s Server) Env() []string {
	return []string{"AWS_ACCESS_KEY_ID=" + AccessKey, "AWS_SECRET_ACCESS_KEY=" + secretKey, "AWS_REGION=" + region, "AWS_ENDPOINT_URL=" + s.Endpoint}
}

// Files returns the bucket's objects as files.
func (s Server) Files(t testing.TB) fs.FS {
	t.Helper()
	bucket, err := s3blob.OpenBucket(t.Context(), s.client(), s.Bucket, nil)
	require.NoError(t, err)
	t.Cleanup(func() { _ = bucket.Close() })
	return bucket
}

func (s Server) client() *s3.Client {
	return s3.New(s3.Options{
		BaseEndpoint: &s.Endpoint,
		UsePathStyle: true,
		Region:       region,
		Credentials:  credentials.NewStaticCredentialsProvider(AccessKey, secretKey, ""),
		HTTPClient:   &http.Client{Timeout: time.Minute},
		Retryer:      aws.NopRetryer{},
	})
}

// createBucket also waits for the server to start.
func (s Server) createBucket(t testing.TB) {
	client := s.client()
	for deadline := time.Now().Add(2 * time.Minute); ; time.Sleep(50 * time.Millisecond) {
		_, err := client.CreateBucket(t.Context(), &s3.CreateBucketInput{Bucket: &s.Bucket})
		if err == nil || time.Now().After(deadline) {
			require.NoError(t, err, "minio did not start")
			return
		}
	}
}
