package histories

import (
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/stretchr/testify/require"

	"github.com/trueup-iac/trueup/bot"
	"github.com/trueup-iac/trueup/bot/git"
	"github.com/trueup-iac/trueup/bot/github"
	"github.com/trueup-iac/trueup/engine"
	"github.com/trueup-iac/trueup/engine/model"
	"github.com/trueup-iac/trueup/plugins/resource"
	"github.com/trueup-iac/trueup/test/fakegithub"
)

// unpacedWrites is how many writes a process makes before it is replaced. A few more and its client would pace them.
const unpacedWrites = 25

// process is one life of the bot. All that it does to the world goes through call, so once dead it can do nothing.
type process struct {
	*bot.Repository
	world *world
	// cutsIn is set for the one that runs while the other is paused. It meets no trouble.
	cutsIn bool

	life   context.Context
	kill   context.CancelFunc
	awake  sync.RWMutex
	paused chan chan struct{}
	proxy  *httptest.Server
	writes atomic.Int64

	// task is the one under way, since began.
	task  bot.Task
	began int64
}

// processIn returns a live process. One that follows a dead one finds its mirror, and nothing else.
func (w *world) processIn(slot int) *process {
	if p := w.processes[slot]; p != nil && p.life.Err() == nil && p.writes.Load() < unpacedWrites {
		return p
	}
	w.processes[slot].stop()
	defer w.armed.Store(w.armed.Swap(nil))
	p := &process{world: w, cutsIn: slot > 0, paused: make(chan chan struct{})}
	p.life, p.kill = context.WithCancel(context.Background())
	p.proxy = httptest.NewServer(p.toGitHub())
	log := slog.New(slog.NewTextHandler(&w.botLog, nil))
	app, err := github.NewApp(p.proxy.URL+strings.TrimPrefix(w.github.APIURL, w.github.URL), fakegithub.AppID, w.github.AppKey(), log)
	require.NoError(w.t, err)
	client, err := app.Connect(p.life, repository)
	require.NoError(w.t, err)
	remote := git.Remote{URL: p.proxy.URL + "/" + repository + ".git", Token: client.Token}
	mirror, err := git.Open(p.life, filepath.Join(w.mirrors, fmt.Sprint(slot)), remote)
	require.NoError(w.t, err)
	store := p.openStore()
	p.Repository = &bot.Repository{
		GitHub: client, Mirror: mirror, Store: store, Evaluator: w.evaluator, Log: log,
		Engine: engine.New(engine.Config{
			Store: store, Plugins: resource.NewRegistry(plugin{w.cloud.Cloud, p}),
			Secrets: func(model.SecretName) (string, bool) { return secret, true },
		}),
	}
	w.processes[slot] = p
	return p
}

func (p *process) stop() {
	if p != nil {
		p.kill()
		p.proxy.Close()
		require.NoError(p.world.t, p.Store.Close())
	}
}

// toGitHub passes on the API's requests and git's.
func (p *process) toGitHub() http.Handler {
	target, err := url.Parse(p.world.github.URL)
	require.NoError(p.world.t, err)
	proxy := httputil.NewSingleHostReverseProxy(target)
	proxy.ErrorHandler = func(w http.ResponseWriter, _ *http.Request, _ error) { w.WriteHeader(http.StatusBadGateway) }
	return http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		at := githubRead
		if request.Method != http.MethodGet && !strings.HasSuffix(request.URL.Path, "git-upload-pack") {
			at = githubWrite
			p.writes.Add(1)
		}
		answer := httptest.NewRecorder()
		if err := p.call(at, func() error {
			// A request that has been sent is carried out, whatever becomes of its sender.
			proxy.ServeHTTP(answer, request.WithContext(p.world.t.Context()))
			return nil
		}); err != nil {
			http.Error(w, err.Error(), http.StatusBadGateway)
			return
		}
		for name, values := range answer.Header() {
			w.Header()[name] = values
		}
		w.WriteHeader(answer.Code)
		_, _ = answer.Body.WriteTo(w)
	})
}

// ending is how a task ended.
type ending struct {
	task bot.Task
	next []bot.Task
	err  error
}

func (p *process) start(task bot.Task) <-chan ending {
	p.task, p.began = task, p.world.tick()
	p.world.seen.add("tasks")
	ended := make(chan ending, 1)
	go func() {
		next, err := p.Run(p.life, task)
		ended <- ending{task, next, err}
	}()
	return ended
}
