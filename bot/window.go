package bot

import (
	"maps"
	"time"
)

// overlap is how far back a window reaches before its last look. It allows for lists that lag and clocks that differ.
const overlap = 15 * time.Minute

// window remembers which of GitHub's recent items were dealt with, in bounded space: older ones no longer count.
type window struct {
	Since time.Time           `json:"since"`
	Seen  map[int64]time.Time `json:"seen,omitempty"`
}

// isNew reports whether an item that dates from the given time is still to be dealt with.
func (w *window) isNew(id int64, at time.Time) bool {
	_, seen := w.Seen[id]
	return !seen && !at.Before(w.Since)
}

func (w *window) see(id int64, at time.Time) {
	if w.Seen == nil {
		w.Seen = map[int64]time.Time{}
	}
	w.Seen[id] = at
}

// advance records that everything was dealt with which a list, asked for at that time, gave.
func (w *window) advance(asked time.Time) {
	if since := asked.Add(-overlap).Truncate(time.Second); since.After(w.Since) {
		w.Since = since
	}
	maps.DeleteFunc(w.Seen, func(_ int64, at time.Time) bool { return at.Before(w.Since) })
}
