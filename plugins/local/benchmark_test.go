package local

import (
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"
)

const benchmarkFiles = 10_000

// eachFile makes its calls in parallel, as the engine does.
func (f *fixture) eachFile(call func(name string) error) {
	var group errgroup.Group
	workers := f.Parallelism()
	for worker := range workers {
		group.Go(func() error {
			for i := worker; i < benchmarkFiles; i += workers {
				if err := call(strconv.Itoa(i)); err != nil {
					return err
				}
			}
			return nil
		})
	}
	require.NoError(f.t, group.Wait())
}

func BenchmarkCreate10000(b *testing.B) {
	for b.Loop() {
		f := newFixture(b)
		f.eachFile(func(name string) error {
			_, err := f.create(fileSchema, object("Name", name, "Content", name))
			return err
		})
	}
}

func BenchmarkRead10000(b *testing.B) {
	for place, directory := range map[string]string{"root": "", "nested": "etc/app/"} {
		b.Run(place, func(b *testing.B) {
			f := newFixture(b)
			for i := range benchmarkFiles {
				f.write(directory+strconv.Itoa(i), "text")
			}
			for b.Loop() {
				f.eachFile(func(name string) error {
					_, err := f.read(fileSchema, directory+name)
					return err
				})
			}
		})
	}
}
