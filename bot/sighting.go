package bot

import (
	"context"
	"slices"
	"strings"

	"github.com/trueup-iac/trueup/engine/model"
)

// sighting is drift that a pull request's simulation shows, without its values.
type sighting struct {
	ID      string        `json:"id"`
	Address model.Address `json:"address"`
	InCode  bool          `json:"inCode,omitzero"`
	// After is the id of the newest comment when it was first shown.
	After int64 `json:"after,omitzero"`
}

func sightingsOf(drift []model.Drift) []sighting {
	seen := make([]sighting, len(drift))
	for i, d := range drift {
		seen[i] = sighting{ID: d.ID, Address: d.Address, InCode: d.InCode}
	}
	return seen
}

// noteShown stores and dates a plan that has just been posted. What the last one showed too keeps its date, so that
// a command is not lost to a simulation that says the same again.
func (r *Repository) noteShown(ctx context.Context, pull int, post *unposted) error {
	earlier, err := reviews.get(ctx, r.Store, pull)
	if err != nil {
		return err
	}
	seen, err := sightings.get(ctx, r.Store, pull)
	if err != nil {
		return err
	}
	shown := *post.Review
	if !post.Quiet {
		if shown.After, err = r.newestComment(ctx, pull); err != nil {
			return err
		}
	}
	dates := map[string]int64{}
	for _, s := range seen {
		dates[s.ID] = s.After
	}
	for i, s := range post.Drift {
		date, found := dates[s.ID]
		if !found {
			date = shown.After
		}
		post.Drift[i].After = date
	}
	if len(seen)+len(post.Drift) > 0 {
		if err := sightings.put(ctx, r.Store, pull, post.Drift); err != nil {
			return err
		}
	}
	if earlier.covers(shown) {
		shown.After = earlier.After
	}
	return reviews.put(ctx, r.Store, pull, shown)
}

func (r review) covers(later review) bool {
	for _, plan := range later.Stacks {
		if len(r.unreviewed(plan)) > 0 {
			return false
		}
	}
	return r.Head == later.Head
}

// shownBefore returns the drift that a pull request shows, and had shown before a comment was written.
func (r *Repository) shownBefore(ctx context.Context, pull int, comment int64) ([]model.Drift, error) {
	seen, err := sightings.get(ctx, r.Store, pull)
	var drift []model.Drift
	for _, s := range seen {
		if s.After < comment {
			drift = append(drift, model.Drift{ID: s.ID, Address: s.Address, InCode: s.InCode})
		}
	}
	return drift, err
}

// selectDrift returns the drift that a command's arguments name, each once. With none, that is all of it.
func selectDrift(shown []model.Drift, arguments []string) ([]model.Drift, error) {
	if len(arguments) == 0 {
		return shown, nil
	}
	chosen := map[string]bool{}
	for _, selector := range rejoin(shown, arguments) {
		named, err := model.Select(shown, selector)
		if err != nil {
			return nil, err
		}
		for _, d := range named {
			chosen[d.ID] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(shown), func(d model.Drift) bool { return !chosen[d.ID] }), nil
}

// rejoin makes one selector of the words that together are a label or an address. The longest such run wins.
func rejoin(shown []model.Drift, words []string) (selectors []string) {
	names := map[string]bool{}
	for _, d := range shown {
		names[strings.ToLower(d.Address.Label)], names[strings.ToLower(d.Address.String())] = true, true
	}
	for len(words) > 0 {
		n := len(words)
		for n > 1 && !names[strings.ToLower(strings.Join(words[:n], " "))] {
			n--
		}
		selectors, words = append(selectors, strings.Join(words[:n], " ")), words[n:]
	}
	return selectors
}
