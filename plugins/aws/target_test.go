package aws

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trueup-iac/trueup/engine/model"
)

func TestLocate(t *testing.T) {
	for config, want := range map[string]model.Location{
		`{"region":" US-Gov-West-1 ","account":null}`:                                 {"region": "us-gov-west-1"},
		`{"region":"eusc-de-east-1","account":"012345678901"}`:                        {"region": "eusc-de-east-1", "account": "012345678901"},
		`{"region":"cn-north-1","applyRole":"arn:aws-cn:iam::111111111111:role/a/b"}`: {"region": "cn-north-1", "account": "111111111111"},
	} {
		location, err := New("").Locate(object(t, config))
		require.NoError(t, err)
		assert.Equal(t, want, location)
	}
}

func TestBadSettingsAreRefused(t *testing.T) {
	const region, role = `{"region":"us-east-1",`, `"arn:aws:iam::111111111111:role/r"`
	for config, want := range map[string]string{
		`{}`:                                   "needs a region",
		`{"region":"us-east-1a"}`:              "not the name of an AWS region",
		`{"region":"us-east-1.localhost/"}`:    "not the name of an AWS region",
		region + `"account":"1111-1111-1111"}`: "12 digits",
		region + `"account":""}`:               "account must be text",
		region + `"profile":"prod"}`:           `no setting "profile"`,
		region + `"readRole":"reader"}`:        "not a role's ARN",
		region + `"account":"222222222222","readRole":` + role + `}`:                       "readRole is in account 111111111111",
		region + `"applyRole":"arn:aws:iam::222222222222:role/r","readRole":` + role + `}`: "applyRole is in account 222222222222",
	} {
		_, err := New("").Locate(object(t, config))
		assert.ErrorContains(t, err, want, config)
	}
}
