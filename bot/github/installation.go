package github

import (
	"context"
	"errors"
	"net/http"
	"sync"

	"github.com/bradleyfalzon/ghinstallation/v2"
)

// installation signs requests with an installation's token. When GitHub no longer honours the token, or will not
// issue one, it starts afresh: the App may have been suspended, or installed again under another id.
type installation struct {
	find    func(context.Context) (*ghinstallation.Transport, error)
	onToken func(string)

	mutex   sync.Mutex
	current *ghinstallation.Transport
	// told is the last token that onToken was given.
	told string
}

func (i *installation) transport(ctx context.Context) (_ *ghinstallation.Transport, err error) {
	i.mutex.Lock()
	defer i.mutex.Unlock()
	if i.current == nil {
		i.current, err = i.find(ctx)
	}
	return i.current, err
}

func (i *installation) forget() {
	i.mutex.Lock()
	defer i.mutex.Unlock()
	i.current = nil
}

func (i *installation) token(ctx context.Context) (string, error) {
	signer, err := i.transport(ctx)
	if err != nil {
		return "", err
	}
	return i.tokenOf(ctx, signer)
}

func (i *installation) tokenOf(ctx context.Context, signer *ghinstallation.Transport) (string, error) {
	token, err := signer.Token(ctx)
	i.mutex.Lock()
	defer i.mutex.Unlock()
	if err == nil && token != i.told && i.onToken != nil {
		i.told = token
		i.onToken(token)
	}
	return token, err
}

func (i *installation) RoundTrip(request *http.Request) (*http.Response, error) {
	signer, err := i.transport(request.Context())
	if err != nil {
		return nil, err
	}
	var response *http.Response
	if _, err = i.tokenOf(request.Context(), signer); err == nil {
		response, err = signer.RoundTrip(request)
	}
	if denied, ok := errors.AsType[*ghinstallation.HTTPError](err); ok && denied.Response != nil {
		if mayBeLimit(denied.Response) {
			return denied.Response, nil
		}
		denied.Response.Body.Close()
		i.forget()
	} else if err == nil && response.StatusCode == http.StatusUnauthorized {
		i.forget()
	}
	return response, err
}
