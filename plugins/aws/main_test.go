package aws

import (
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"testing"
)

// TestMain sends whatever is not addressed to the loopback interface to a proxy that refuses it, so that a client
// which ignores the stand-in's endpoint cannot reach AWS.
func TestMain(m *testing.M) {
	fence := httptest.NewServer(http.NotFoundHandler())
	defer fence.Close()
	for name, value := range map[string]string{"HTTP_PROXY": fence.URL, "HTTPS_PROXY": fence.URL, "NO_PROXY": "localhost"} {
		if err := os.Setenv(name, value); err != nil {
			log.Panic(err)
		}
	}
	m.Run()
}
