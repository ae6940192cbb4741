// Package rabbitmq runs a real RabbitMQ server for tests of the service's queue.
package rabbitmq

import (
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	amqp "github.com/rabbitmq/amqp091-go"
	"github.com/stretchr/testify/require"

	"github.com/trueup-iac/trueup/test/servers"
)

// Password is that of the server's one user.
const Password = "trueup-test-only"

// Server is a RabbitMQ on loopback. It ends with the test.
type Server struct {
	// Address is where it takes AMQP connections.
	Address string

	t            testing.TB
	program, dir string
	env          []string
	process      *exec.Cmd
}

// Start starts a server with no queues, and waits until it takes connections.
func Start(t testing.TB) *Server {
	t.Helper()
	s := &Server{t: t, program: servers.Need(t, "rabbitmq-server"), dir: t.TempDir(), Address: servers.FreeAddress(t)}
	config := "listeners.tcp.1 = " + s.Address + "\ndefault_user = trueup\ndefault_pass = " + Password + "\n"
	require.NoError(t, os.WriteFile(s.path("rabbitmq.conf"), []byte(config), 0o600))
	s.env = []string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + s.dir, "LANG=C.UTF-8",
		// These reach every Erlang process that it starts. None may listen beyond loopback, or leave a daemon behind.
		"ERL_AFLAGS=-start_epmd false -kernel inet_dist_use_interface {127,0,0,1}",
		"ERL_EPMD_ADDRESS=127.0.0.1", "ERL_EPMD_PORT=" + freePort(t), "RABBITMQ_DIST_PORT=" + freePort(t),
		"ERL_CRASH_DUMP_SECONDS=0", "RABBITMQ_SERVER_ADDITIONAL_ERL_ARGS=+S 1 +sbwt none +sbwtdcpu none +sbwtdio none",
		"RABBITMQ_NODENAME=trueup@localhost", "RABBITMQ_CONFIG_FILE=" + s.path("rabbitmq.conf"),
		"RABBITMQ_CONF_ENV_FILE=" + s.path("none"), "RABBITMQ_ENABLED_PLUGINS_FILE=" + s.path("plugins"),
		"RABBITMQ_MNESIA_BASE=" + s.path("data"), "RABBITMQ_LOG_BASE=" + s.dir, "RABBITMQ_LOGS=-",
		// The start script then becomes the server, so that killing it leaves nothing.
		"RUNNING_UNDER_SYSTEMD=true",
	}
	names := exec.CommandContext(t.Context(), servers.Need(t, "epmd"))
	names.Env = s.env
	require.NoError(t, names.Start())
	t.Cleanup(func() { _ = names.Wait() })
	t.Cleanup(s.Kill)
	s.Restart()
	return s
}

func freePort(t testing.TB) string {
	_, port, err := net.SplitHostPort(servers.FreeAddress(t))
	require.NoError(t, err)
	return port
}

func (s *Server) path(name string) string { return filepath.Join(s.dir, name) }

// URL returns the value of --queue for a queue of that name.
func (s *Server) URL(queue string) string {
	return "amqp://trueup:" + Password + "@" + s.Address + "/?queue=" + queue
}

// Kill ends the server at once, if it runs.
func (s *Server) Kill() {
	if s.process != nil {
		_ = s.process.Process.Kill()
		_ = s.process.Wait()
		s.process = nil
	}
}

// Restart kills the server, and starts it again with the same address and data.
func (s *Server) Restart() {
	s.t.Helper()
	s.Kill()
	log, err := os.Create(s.path("log"))
	require.NoError(s.t, err)
	defer log.Close()
	process := exec.CommandContext(s.t.Context(), s.program)
	process.Env, process.Stdout, process.Stderr = s.env, log, log
	require.NoError(s.t, process.Start())
	s.process = process
	for deadline := time.Now().Add(5 * time.Minute); ; time.Sleep(100 * time.Millisecond) {
		connection, err := amqp.Dial(s.URL(""))
		if err == nil {
			require.NoError(s.t, connection.Close())
			return
		}
		if time.Now().After(deadline) {
			said, _ := os.ReadFile(s.path("log"))
			s.t.Fatalf("rabbitmq did not start: %v\n%s", err, said)
		}
	}
}

// Channel returns a channel of the test's own.
func (s *Server) Channel(t testing.TB) *amqp.Channel {
	t.Helper()
	connection, err := amqp.Dial(s.URL(""))
	require.NoError(t, err)
	t.Cleanup(func() { _ = connection.Close() })
	channel, err := connection.Channel()
	require.NoError(t, err)
	return channel
}
