// Package register creates the GitHub App through the manifest flow: it serves the page that posts the manifest,
// takes GitHub's redirect, and saves the App's credentials.
package register

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"errors"
	"fmt"
	"net"
	"net/http"
	"sync"
	"time"

	"github.com/labstack/echo/v4"

	"github.com/trueup-iac/trueup/bot/github"
)

const (
	returnPath     = "/created"
	requestTimeout = time.Minute
)

// Flow creates one App.
type Flow struct {
	github *github.Registrar
	folder Folder
	// state is in both of the flow's addresses. Without it, another user of the machine or any page that is open in
	// the browser could hand in an App of their own.
	state string
	saved chan struct{}

	mutex sync.Mutex
	// app outlives a failure to save it, since GitHub will not give it again.
	app  *github.CreatedApp
	done bool
}

// Prepare makes sure that the App's credentials can be saved in folder.
func Prepare(registrar *github.Registrar, folder Folder) (*Flow, error) {
	return &Flow{github: registrar, folder: folder, state: rand.Text(), saved: make(chan struct{})}, folder.rehearse()
}

// StartURL returns the address for a person to open.
func (f *Flow) StartURL(listener net.Listener) string {
	return "http://" + listener.Addr().String() + "/?state=" + f.state
}

// Serve returns the App once it is saved. A failure that reloading the page may get past goes to warn
// instead, one at a time.
func (f *Flow) Serve(ctx context.Context, listener net.Listener, warn func(error)) (*github.CreatedApp, error) {
	routes := echo.New()
	routes.GET("/", f.offer, f.guard)
	routes.GET(returnPath, func(c echo.Context) error {
		app, err := f.finish(ctx, c.QueryParam("code"))
		if err != nil {
			f.mutex.Lock()
			warn(err)
			f.mutex.Unlock()
			return show(c, http.StatusInternalServerError, "failed", err.Error())
		}
		return show(c, http.StatusOK, "created", app)
	}, f.guard)
	server := &http.Server{Handler: routes, ReadHeaderTimeout: requestTimeout, WriteTimeout: 2 * requestTimeout}
	broken := make(chan error, 1)
	go func() { broken <- server.Serve(listener) }()

	var reason error
	select {
	case <-f.saved:
	case <-ctx.Done():
		reason = context.Cause(ctx)
	case reason = <-broken:
	}
	// This waits for a conversion that is under way, and for its page.
	reason = errors.Join(reason, server.Shutdown(context.WithoutCancel(ctx)))
	return f.outcome(reason)
}

// Resume ends a flow whose redirect never arrived, with the code from the browser's address.
func (f *Flow) Resume(ctx context.Context, code string) (*github.CreatedApp, error) {
	_, err := f.finish(ctx, code)
	return f.outcome(err)
}

func (f *Flow) outcome(reason error) (*github.CreatedApp, error) {
	switch {
	case f.done:
		return f.app, nil
	case f.app != nil:
		return nil, fmt.Errorf("%s\nThe App %s exists, but its credentials were not saved. Make a key and set a webhook "+
			"secret on its settings page, or delete it and start again", reason.Error(), f.app.Name)
	}
	return nil, reason
}

// finish exchanges GitHub's code for the App, and saves it. After a failure it can be called again.
func (f *Flow) finish(ctx context.Context, code string) (*github.CreatedApp, error) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	if f.app == nil {
		// Hanging up now could use up the code and drop the answer.
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), requestTimeout)
		defer cancel()
		var err error
		if f.app, err = f.github.Convert(ctx, code); err != nil {
			return nil, err
		}
	}
	if !f.done {
		if err := f.folder.save(f.app); err != nil {
			return nil, err
		}
		f.done = true
		close(f.saved)
	}
	return f.app, nil
}

func (f *Flow) guard(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		if subtle.ConstantTimeCompare([]byte(c.QueryParam("state")), []byte(f.state)) != 1 {
			return show(c, http.StatusForbidden, "stranger", "")
		}
		return next(c)
	}
}

func (f *Flow) offer(c echo.Context) error {
	// Through a tunnel, the browser may know this server by another port than its own.
	manifest := f.github.Manifest("http://" + c.Request().Host + returnPath)
	return show(c, http.StatusOK, "offer", offer{Manifest: manifest, FormURL: f.github.FormURL(f.state), Organization: f.github.Organization})
}
