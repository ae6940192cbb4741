package forma

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"

	"github.com/prometheus/procfs"
)

// supervisor is the command that pkl-go runs. pkl-go hands its child the whole environment, does not tell its id, and
// can panic when it dies. So this script starts pkl with limits and no environment, sends its id and its errors to a
// named pipe, and outlives it until pkl-go hangs up. The limit on processor time ends a runaway whose parent was killed.
// The pipe is opened both ways, since opening it only to write would wait for ever on a parent that is gone.
const supervisor = `
report=$1 kibibytes=$2 seconds=$3 program=$4
[ "$5" = --version ] && exec /usr/bin/env -i /bin/sh -c 'exec "$0" --version' "$program"
exec 2>/dev/null
ulimit -c 0; ulimit -d "$kibibytes"; ulimit -t "$seconds"
(exec /usr/bin/env -i /bin/sh -c 'echo $$ >&2; exec "$0" server' "$program" 2<>"$report")
command -p cat 3>&1 >/dev/null
`

// maxLastWords bounds what is kept of a process's errors.
const maxLastWords = 4 << 10

var errOutOfMemory = errors.New("out of memory")

// process watches the pkl process that its command starts.
type process struct {
	command []string
	folder  string
	// report is the pipe's reading end. holder keeps the pipe from ending before the script has opened it.
	report, holder *os.File
	// started is closed once id is known, and ended once lastWords is.
	started, ended chan struct{}
	id             int
	lastWords      string
}

func newProcess(options Options) (*process, error) {
	folder, err := os.MkdirTemp("", "trueup-pkl-")
	if err != nil {
		return nil, err
	}
	pipe := filepath.Join(folder, "report")
	p := &process{folder: folder, started: make(chan struct{}), ended: make(chan struct{})}
	if err := p.openPipe(pipe); err != nil {
		p.release()
		return nil, err
	}
	p.command = []string{
		"/bin/sh", "-c", supervisor, "sh", pipe,
		strconv.FormatInt(options.MaxMemory>>10, 10), strconv.Itoa(2*int(options.Timeout.Seconds()) + 10), options.Pkl,
	}
	go p.watch()
	return p, nil
}

func (p *process) openPipe(name string) (err error) {
	if err := syscall.Mkfifo(name, 0o600); err != nil {
		return err
	}
	// Opening for reading alone would wait for a writer.
	if p.holder, err = os.OpenFile(name, os.O_RDWR, 0); err != nil {
		return err
	}
	p.report, err = os.Open(name)
	return err
}

// watch ignores the pipe's errors: any of them means what its end does, that nothing more can be learnt.
func (p *process) watch() {
	defer close(p.ended)
	report := bufio.NewReader(p.report)
	line, _ := report.ReadString('\n')
	p.id, _ = strconv.Atoi(strings.TrimSpace(line))
	_ = p.holder.Close()
	_ = os.RemoveAll(p.folder)
	close(p.started)
	for err := error(nil); err == nil; {
		line, err = report.ReadString('\n')
		if len(p.lastWords) < maxLastWords {
			p.lastWords += line
		}
		// The server outlives the thread that evaluates, and would never answer.
		if strings.Contains(line, "OutOfMemoryError") || strings.HasPrefix(line, "Exception in thread") {
			p.kill()
		}
	}
}

// memory returns the bytes that the process holds, less its code, which all share. It is zero where /proc cannot tell.
func (p *process) memory() int64 {
	<-p.started
	found, err := procfs.NewProc(p.id)
	if err != nil {
		return 0
	}
	status, _ := found.NewStatus()
	return int64(status.RssAnon)
}

// failure says why the process ended.
func (p *process) failure() error {
	if strings.Contains(p.lastWords, "OutOfMemoryError") {
		return errOutOfMemory
	}
	return fmt.Errorf("pkl stopped unexpectedly, saying %.300q", strings.TrimSpace(p.lastWords))
}

// kill ends the process, as soon as it has begun.
func (p *process) kill() {
	end := func() {
		<-p.started
		select {
		case <-p.ended:
		default:
			if p.id > 0 {
				_ = syscall.Kill(p.id, syscall.SIGKILL) // It fails only if the process has just ended.
			}
		}
	}
	select {
	case <-p.started:
		end()
	default:
		go end()
	}
}

func (p *process) release() {
	_ = errors.Join(p.holder.Close(), p.report.Close(), os.RemoveAll(p.folder))
}
