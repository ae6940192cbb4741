package register

import (
	"bytes"
	_ "embed"
	"encoding/json"
	"html/template"

	"github.com/labstack/echo/v4"

	"github.com/trueup-iac/trueup/bot/github"
)

//go:embed page.html
var pageSource string

var pages = template.Must(template.New("").Parse(pageSource))

// offer is the page that shows a manifest and posts it.
type offer struct {
	github.Manifest
	FormURL, Organization string
}

// JSON is the value of the form's one field.
func (o offer) JSON() (string, error) {
	encoded, err := json.Marshal(o.Manifest)
	return string(encoded), err
}

func show[View any](c echo.Context, status int, page string, view View) error {
	var body bytes.Buffer
	if err := pages.ExecuteTemplate(&body, page, view); err != nil {
		return err
	}
	header := c.Response().Header()
	header.Set("Cache-Control", "no-store")
	// The rest of the address holds the state and the code.
	header.Set("Referrer-Policy", "strict-origin")
	header.Set("Content-Security-Policy", "default-src 'none'; style-src 'unsafe-inline'; frame-ancestors 'none'")
	return c.HTMLBlob(status, body.Bytes())
}
