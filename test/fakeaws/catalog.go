package fakeaws

import (
	"archive/tar"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
)

// Catalog is a set of CloudFormation resource schemas, each parsed when first used.
type Catalog struct {
	types map[string]func() *Type
}

// Schemas returns a catalog of the given schema documents.
func Schemas(documents ...string) *Catalog {
	return (&Catalog{types: map[string]func() *Type{}}).With(documents...)
}

// With returns a catalog that also has the given documents, in place of any of the same type.
func (c *Catalog) With(documents ...string) *Catalog {
	wider := &Catalog{types: maps.Clone(c.types)}
	for _, document := range documents {
		t := parseType(document)
		wider.types[t.TypeName] = func() *Type { return t }
	}
	return wider
}

// RealSchemas returns AWS's own schemas from the folder TRUEUP_TEST_DATA. It skips the test if that is unset.
func RealSchemas(t testing.TB) *Catalog {
	t.Helper()
	if os.Getenv(dataVariable) == "" {
		t.Skip(dataVariable + " is not set")
	}
	catalog, err := archived()
	require.NoError(t, err)
	return catalog
}

// Names returns the names of all types, sorted.
func (c *Catalog) Names() []string { return slices.Sorted(maps.Keys(c.types)) }

// Type returns the type with exactly that name, or nil.
func (c *Catalog) Type(name string) *Type {
	if parse, found := c.types[name]; found {
		return parse()
	}
	return nil
}

const dataVariable = "TRUEUP_TEST_DATA"

var archived = sync.OnceValues(func() (*Catalog, error) {
	file, err := os.Open(filepath.Join(os.Getenv(dataVariable), "cloudformation-schemas.tar.gz"))
	if err != nil {
		return nil, err
	}
	defer file.Close()
	unzipped, err := gzip.NewReader(file)
	if err != nil {
		return nil, err
	}
	catalog, archive := Schemas(), tar.NewReader(unzipped)
	for {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return catalog, nil
		} else if err != nil {
			return nil, err
		}
		var document strings.Builder
		if _, err := io.Copy(&document, archive); err != nil {
			return nil, err
		}
		if name := ownName(header.Name, document.String()); name != "" {
			catalog.types[name] = sync.OnceValue(func() *Type { return parseType(document.String()) })
		}
	}
})

var typeNameMember = regexp.MustCompile(`"typeName"\s*:\s*"([^"]+)"`)

// ownName finds a schema's type without parsing it. Schemas name other types too, so the file's name decides.
func ownName(file, document string) string {
	for _, match := range typeNameMember.FindAllStringSubmatch(document, -1) {
		if strings.EqualFold(strings.ReplaceAll(match[1], "::", "-")+".json", file) {
			return match[1]
		}
	}
	return ""
}

func parseType(document string) *Type {
	t := &Type{Document: document}
	if err := decode(document, t); err != nil {
		panic(fmt.Sprintf("fakeaws: reading a schema: %v", err))
	}
	return t
}

// decode keeps numbers as they are written.
func decode(document string, into any) error {
	decoder := json.NewDecoder(strings.NewReader(document))
	decoder.UseNumber()
	if err := decoder.Decode(into); err != nil {
		return err
	}
	if decoder.More() {
		return errors.New("text after the JSON value")
	}
	return nil
}

func encode(value any) string {
	text, err := json.Marshal(value)
	if err != nil {
		panic(fmt.Sprintf("fakeaws: writing JSON: %v", err))
	}
	return string(text)
}
