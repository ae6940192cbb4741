package vault

import (
	"cmp"
	"encoding/base64"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/trueup-iac/trueup/engine/model"
)

// Scrub takes the secrets of the given values out of a message, in the spellings that clouds quote them in.
func (v Vault) Scrub(message string, values ...model.Value) string {
	var spellings []string
	model.Walk(model.List(values), func(leaf model.Value) {
		secret, ok := leaf.(model.Secret)
		if !ok {
			return
		}
		model.Walk(v.Open(secret).Clear(), func(part model.Value) {
			if text, ok := model.ScalarText(part); ok && text != "" {
				spellings = append(spellings, spell(text)...)
			}
		})
	})
	// Longest first, so that a secret inside another does not leave the rest of that one behind.
	slices.SortFunc(spellings, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	for _, spelling := range spellings {
		message = strings.ReplaceAll(message, spelling, "(secret)")
	}
	return message
}

func spell(text string) []string {
	quoted := strconv.Quote(text)
	spellings := []string{text, quoted[1 : len(quoted)-1], url.QueryEscape(text), base64.StdEncoding.EncodeToString([]byte(text))}
	if json, err := model.PlainJSON(model.String(text)); err == nil {
		spellings = append(spellings, string(json[1:len(json)-1]))
	}
	return spellings
}
