package diff

import (
	"slices"

	"github.com/trueup-iac/trueup/engine/model"
)

// unpaired marks an element with no partner.
const unpaired = -1

// pairing ties the elements of two lists one to one.
type pairing struct {
	// partner gives the live element of each wanted one, and owner the wanted element of each live one.
	partner []int
	owner   []int
}

// pair finds as many pairs as fit. A cloud fills defaults into elements, so equal elements are only the quick first
// round. In the second, an index of scalar values keeps the search near linear, and an element gives up its partner
// when another has no other choice.
func pair(at model.Cursor, wanted, live model.List, fits func(w, l int) bool) pairing {
	p := pairing{partner: filled(len(wanted)), owner: filled(len(live))}
	equal := make(map[string][]int, len(live))
	for l, element := range live {
		text := canonical(at, element)
		equal[text] = append(equal[text], l)
	}
	var left []int
	for w, element := range wanted {
		text := canonical(at, element)
		if same := equal[text]; len(same) > 0 && fits(w, same[0]) {
			p.partner[w], p.owner[same[0]], equal[text] = same[0], w, same[1:]
		} else {
			left = append(left, w)
		}
	}
	if len(left) == 0 {
		return p
	}

	index := indexLeaves(at, live, p.owner)
	candidates := make(map[int][]int, len(left))
	tried := make([]int, len(live))
	var place func(w, round int) bool
	place = func(w, round int) bool {
		// Free partners first: that settles nearly every element without disturbing another.
		for _, displace := range []bool{false, true} {
			for _, l := range candidates[w] {
				if tried[l] == round || (p.owner[l] != unpaired) != displace || !fits(w, l) {
					continue
				}
				tried[l] = round
				if !displace || place(p.owner[l], round) {
					p.partner[w], p.owner[l] = l, w
					return true
				}
			}
		}
		return false
	}
	for round, w := range left {
		candidates[w] = index.candidates(at, wanted[w])
		place(w, round+1)
	}
	return p
}

func filled(length int) []int {
	indexes := make([]int, length)
	for i := range indexes {
		indexes[i] = unpaired
	}
	return indexes
}

// ownerOf returns the wanted element that a live one is paired with, or nil.
func (p pairing) ownerOf(wanted model.List, l int) model.Value {
	if p.owner[l] == unpaired {
		return nil
	}
	return wanted[p.owner[l]]
}

// leafIndex finds the free live elements that hold a given scalar.
type leafIndex struct {
	free   []int
	byLeaf map[string][]int
}

func indexLeaves(at model.Cursor, live model.List, owner []int) leafIndex {
	index := leafIndex{byLeaf: map[string][]int{}}
	for l, element := range live {
		if owner[l] != unpaired {
			continue
		}
		index.free = append(index.free, l)
		eachLeaf(at, "", element, func(leaf string) { index.byLeaf[leaf] = append(index.byLeaf[leaf], l) })
	}
	return index
}

// candidates returns the elements that share the wanted one's rarest scalar.
func (x leafIndex) candidates(at model.Cursor, wanted model.Value) []int {
	fewest := x.free
	eachLeaf(at, "", wanted, func(leaf string) {
		if holders := x.byLeaf[leaf]; len(holders) < len(fewest) {
			fewest = holders
		}
	})
	return fewest
}

func eachLeaf(at model.Cursor, prefix string, value model.Value, yield func(string)) {
	object, isObject := value.(model.Object)
	list, isList := value.(model.List)
	switch {
	case at.WriteOnly || at.ReadOnly || at.Secret:
	case isObject && !at.IsDocument():
		for name, field := range object {
			eachLeaf(at.Field(name), prefix+delimited(name), field, yield)
		}
	case isList && !at.IsDocument():
		for _, element := range list {
			eachLeaf(at.Elements(), prefix+"*", element, yield)
		}
	case !model.Holds[model.Secret](value):
		yield(prefix + canonical(at, value))
	}
}

// trace pairs the elements of a value that was sent with the live elements that came of them.
func trace(at model.Cursor, sent, live model.List) pairing {
	return pair(at, sent, live, func(w, l int) bool { return resembles(at, sent[w], live[l]) })
}

// resembles reports whether live could have come of sent: it may hold more, and what reads hide does not count.
func resembles(at model.Cursor, sent, live model.Value) bool {
	if _, secret := sent.(model.Secret); secret || at.WriteOnly || at.ReadOnly || at.Secret {
		return true
	}
	if at.IsDocument() {
		return Same(at, sent, live)
	}
	switch v := sent.(type) {
	case model.Object:
		object, _ := live.(model.Object)
		for name, field := range v {
			if !resembles(at.Field(name), field, object[name]) {
				return false
			}
		}
		return true
	case model.List:
		list, _ := live.(model.List)
		return !slices.Contains(trace(at.Elements(), distinct(at.Elements(), v), list).partner, unpaired)
	}
	return Same(at, sent, live)
}
