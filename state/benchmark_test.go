package state

import (
	"crypto/rand"
	"fmt"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/trueup-iac/trueup/engine/model"
	"github.com/trueup-iac/trueup/test/minio"
)

func benchmarkLoad(b *testing.B, url string) {
	for b.Loop() {
		require.Len(b, load(b, open(b, url, Options{}), "net").Targets, 1)
	}
}

var target = model.Event{Target: &model.Target{Label: "prod", Plugin: "AWS"}}

func benchmarkLoadEntries(b *testing.B, newURL func() string) {
	url := newURL()
	apply(b, open(b, url, Options{}), "net", target)
	b.Run("3", func(b *testing.B) { benchmarkLoad(b, url) })

	url = newURL()
	s := open(b, url, Options{})
	w := begin(b, s, "net")
	for range 10_000 {
		require.NoError(b, w.Append(target))
	}
	require.NoError(b, s.Close())
	b.Run("10000 killed", func(b *testing.B) { benchmarkLoad(b, url) })

	apply(b, open(b, url, Options{}), "net", target)
	b.Run("10000", func(b *testing.B) { benchmarkLoad(b, url) })
}

func BenchmarkLoadEntriesFromAFolder(b *testing.B) {
	benchmarkLoadEntries(b, func() string { return fileURL(b) })
}

func BenchmarkLoadEntriesFromMinIO(b *testing.B) {
	server := minio.Start(b)
	benchmarkLoadEntries(b, func() string { return server.URL(rand.Text()) })
}

func BenchmarkLoad10000Records(b *testing.B) {
	url := fileURL(b)
	w := begin(b, open(b, url, Options{}), "net")
	w.Queue(append(puts("net", 10_000), target)...)
	require.NoError(b, w.End(succeeded))
	benchmarkLoad(b, url)
}

func BenchmarkLoad100StacksFromMinIO(b *testing.B) {
	url := minio.Start(b).URL("")
	s := open(b, url, Options{})
	apply(b, s, "net", target)
	for n := range 99 {
		name := fmt.Sprint("stack-", n)
		w, err := s.Begin(b.Context(), model.NewStackState(name), started)
		require.NoError(b, err)
		w.Queue(puts(name, 10)...)
		require.NoError(b, w.End(succeeded))
	}
	benchmarkLoad(b, url)
}

func BenchmarkAppend(b *testing.B) {
	for _, callers := range []int{1, 32} {
		b.Run(fmt.Sprint(callers, " callers"), func(b *testing.B) {
			w, event := begin(b, open(b, fileURL(b), Options{}), "net"), put("net", 0)
			for b.Loop() {
				var appends sync.WaitGroup
				for range callers {
					appends.Go(func() {
						if err := w.Append(event); err != nil {
							b.Error(err)
						}
					})
				}
				appends.Wait()
			}
		})
	}
}
