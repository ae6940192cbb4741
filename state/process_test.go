package state

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const (
	childURL     = "TRUEUP_TEST_CHILD_STATE"
	turnsEach    = 10
	racedNotes   = 100
	racers       = 3
	acknowledged = "acknowledged"
)

// child starts this test binary again, to run one of the TestChild functions.
func child(t *testing.T, test, url string) (*exec.Cmd, *bufio.Scanner) {
	command := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+test+"$")
	command.Env = append(os.Environ(), childURL+"="+url)
	output, err := command.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, command.Start())
	return command, bufio.NewScanner(output)
}

func openAsChild(t *testing.T) *Store {
	if os.Getenv(childURL) == "" {
		t.Skip("runs only as another test's child process")
	}
	return open(t, os.Getenv(childURL), Options{Repository: "acme/infra", LeaseTerm: time.Hour})
}

func TestChildAppendsUntilKilled(t *testing.T) {
	s := openAsChild(t)
	w := begin(t, s, "net")
	for n := len(load(t, s, "net").Records); ; n += 2 {
		require.NoError(t, w.Append(put("net", n), put("net", n+1)))
		fmt.Println(acknowledged)
	}
}

// TestChildTakesTurns numbers each record by the count that it saw, so two writers at once would lose one.
func TestChildTakesTurns(t *testing.T) {
	s := openAsChild(t)
	for range racedNotes {
		require.NoError(t, countInTurn(t.Context(), s))
	}
	for turns := 0; turns < turnsEach; {
		require.NoError(t, s.AwaitFree(t.Context(), "net"))
		from := load(t, s, "net")
		w, err := s.Begin(t.Context(), from, started)
		if errors.Is(err, ErrMoved) || errors.As(err, new(*HeldError)) {
			continue
		}
		require.NoError(t, err)
		require.NoError(t, w.Append(put("net", len(from.Records))))
		require.NoError(t, w.End(succeeded))
		turns++
	}
}

func TestKilledProcess(t *testing.T) { killedProcessLosesNothing(t, fileURL(t)) }

func TestRacingProcesses(t *testing.T) { racingProcessesTakeTurns(t, fileURL(t)) }

func killedProcessLosesNothing(t *testing.T, url string) {
	s, promised := open(t, url, Options{}), 0
	for round := range 4 {
		command, lines := child(t, "TestChildAppendsUntilKilled", url)
		for seen := 0; lines.Scan(); seen++ {
			require.Equal(t, acknowledged, lines.Text())
			promised += 2
			if seen == 3*round {
				_, _, err := s.checkFree(t.Context(), "net")
				assert.ErrorAs(t, err, new(*HeldError))
				require.NoError(t, command.Process.Kill())
			}
		}
		require.ErrorContains(t, command.Wait(), "killed")
		recorded := len(load(t, s, "net").Records)
		assert.GreaterOrEqual(t, recorded, promised)
		assert.Zero(t, recorded%2, "an append is atomic")
		_, _, err := s.checkFree(t.Context(), "net")
		require.NoError(t, err)
		// A bucket may still be finishing the dead process's last request.
		time.Sleep(100 * time.Millisecond)
	}
}

func racingProcessesTakeTurns(t *testing.T, url string) {
	running := map[*exec.Cmd]*bufio.Scanner{}
	for range racers {
		command, lines := child(t, "TestChildTakesTurns", url)
		running[command] = lines
	}
	for command, lines := range running {
		for lines.Scan() {
			t.Log(lines.Text())
		}
		require.NoError(t, command.Wait())
	}
	count, _, err := GetNote[int](t.Context(), open(t, url, Options{}), "count")
	require.NoError(t, err)
	assert.Equal(t, racers*racedNotes, count)
	assert.Len(t, load(t, open(t, url, Options{}), "net").Records, racers*turnsEach)
}
