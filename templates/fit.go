package templates

import (
	"bytes"
	"errors"
	"fmt"
	"sort"
)

// list is a slice that a template can show the start of.
type list[T any] []T

// First returns at most n items.
func (l list[T]) First(n int) list[T] { return l[:min(n, len(l))] }

// Beyond counts the items that First leaves out.
func (l list[T]) Beyond(n int) int { return max(len(l)-n, 0) }

// allowance says how many items of each list a page shows. A page is made to fit by showing fewer, and never by
// cutting its text, so no fence, table or tag is left open.
type allowance struct {
	Stacks, Problems, Cascades, Dependents, Drift, Notes, Graph int
	// Folds counts stacks, Changes those in each fold, and Lines those of each change.
	Folds, Changes, Lines int
	// Partial is set when something is left out.
	Partial bool
}

// page is what a report's templates get.
type page[V any] struct {
	View V
	Show allowance
}

// unlimited is more items than any page has room for.
const unlimited = 1 << 16

var errTooLong = errors.New("too long")

// boundedBuffer stops a template at the limit, so that a try costs the same however large the plan.
type boundedBuffer struct {
	text  []byte
	limit int
}

func (b *boundedBuffer) Write(text []byte) (int, error) {
	if len(b.text)+len(text) > b.limit {
		return 0, errTooLong
	}
	b.text = append(b.text, text...)
	return len(text), nil
}

// fit renders as much of a view as limit bytes hold.
func fit[V any](name string, view V, limit int) (string, error) {
	const all, few = unlimited, 12
	show := allowance{all, all, all, all, all, all, all, all, all, all, false}
	render := func() (string, error) {
		buffer := boundedBuffer{limit: limit}
		if err := parsed.ExecuteTemplate(&buffer, name, page[V]{view, show}); err != nil {
			return "", fmt.Errorf("writing %s: %w", name, err)
		}
		return string(bytes.TrimSpace(buffer.text)), nil
	}
	if text, err := render(); !errors.Is(err, errTooLong) {
		return text, err
	}
	// Every list gets a few items, so that none crowds out another. The room left goes to what matters most.
	show = allowance{Changes: 1, Lines: few, Partial: true}
	for _, step := range []struct {
		count *int
		up    int
	}{
		{&show.Cascades, few}, {&show.Stacks, few}, {&show.Problems, few}, {&show.Drift, few}, {&show.Notes, few},
		{&show.Dependents, few}, {&show.Folds, few},
		{&show.Cascades, all}, {&show.Dependents, all},
		{&show.Stacks, all}, {&show.Problems, all}, {&show.Drift, all}, {&show.Notes, all}, {&show.Graph, 1},
		{&show.Folds, all}, {&show.Changes, all}, {&show.Lines, all},
	} {
		*step.count = largest(*step.count, step.up, func(n int) bool {
			*step.count = n
			_, err := render()
			return err == nil
		})
	}
	return render()
}

// largest returns a number from low to high that fits while the next does not, given that low fits.
func largest(low, high int, fits func(int) bool) int {
	if fits(high) {
		return high
	}
	step := 1
	for ; low+step < high && fits(low+step); step *= 8 {
		low += step
	}
	return low + sort.Search(min(step, high-low), func(i int) bool { return !fits(low + i + 1) })
}
