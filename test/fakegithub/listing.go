package fakegithub

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
)

const (
	defaultPageSize = 30
	maxPageSize     = 100
)

// page returns the part of items that the call asks for, and sets the Link header.
func page[T any](c *call, items []T) []T {
	size := min(c.positive("per_page", defaultPageSize), maxPageSize)
	number, last := c.positive("page", 1), max(1, (len(items)+size-1)/size)
	var links []string
	link := func(relation string, to int) {
		address := *c.Request().URL
		query := address.Query()
		query.Set("page", strconv.Itoa(to))
		address.RawQuery = query.Encode()
		links = append(links, fmt.Sprintf("<%s%s>; rel=%q", c.server.URL, address.RequestURI(), relation))
	}
	if number < last {
		link("next", number+1)
		link("last", last)
	}
	if number > 1 {
		link("prev", number-1)
		link("first", 1)
	}
	if len(links) > 0 {
		c.Response().Header().Set("Link", strings.Join(links, ", "))
	}
	if number > last {
		return nil
	}
	return items[(number-1)*size : min(number*size, len(items))]
}

func (c *call) positive(parameter string, fallback int) int {
	if n, err := strconv.Atoi(c.QueryParam(parameter)); err == nil && n > 0 {
		return n
	}
	return fallback
}

type dated interface{ times() timestamps }

// sorted orders items, given oldest first, by the call's sort and direction.
func sorted[T dated](c *call, items []T, defaultDirection string) ([]T, error) {
	by, direction := cmp.Or(c.QueryParam("sort"), "created"), cmp.Or(c.QueryParam("direction"), defaultDirection)
	if err := cmp.Or(checkOneOf("sort", by, "created", "updated"), checkOneOf("direction", direction, "asc", "desc")); err != nil {
		return nil, err
	}
	items = slices.Clone(items)
	if by == "updated" {
		slices.SortStableFunc(items, func(a, b T) int { return a.times().updatedAt.Compare(b.times().updatedAt) })
	}
	if direction == "desc" {
		slices.Reverse(items)
	}
	return items, nil
}

// updatedSince keeps the items last changed at or after the call's since.
func updatedSince[T dated](c *call, items []T) ([]T, error) {
	if c.QueryParam("since") == "" {
		return items, nil
	}
	since, err := time.Parse(time.RFC3339, c.QueryParam("since"))
	if err != nil {
		return nil, unprocessable("The since parameter needs to be in ISO 8601 format: YYYY-MM-DDTHH:MM:SSZ")
	}
	return filter(items, func(item T) bool { return !item.times().updatedAt.Before(since) }), nil
}

// inState keeps the items in the call's state, which is open unless it says otherwise.
func inState[T interface{ state() string }](c *call, items []T) ([]T, error) {
	state := cmp.Or(c.QueryParam("state"), "open")
	kept := filter(items, func(item T) bool { return state == "all" || item.state() == state })
	return kept, checkOneOf("state", state, "open", "closed", "all")
}

// wants reports whether the call leaves out a filter or sets it to value.
func (c *call) wants(parameter, value string) bool {
	return c.QueryParam(parameter) == "" || c.QueryParam(parameter) == value
}
