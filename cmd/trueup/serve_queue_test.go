package main

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAnUnescapedQueuePasswordIsNeitherDialledNorShown(t *testing.T) {
	for _, password := range []string{"4711/rest", "4711#rest", "4711?rest", "4711%rest", "4711@rest/x", "4711@rest#x"} {
		_, err := parseQueue("amqp://user:" + password + "@127.0.0.1/")
		require.ErrorContains(t, err, "in a password", password)
		require.NotRegexp(t, "4711|rest", err.Error())
	}
	_, err := parseQueue("amqp://user:4711%2F@rest@127.0.0.1/")
	require.NoError(t, err)
}
