package absorb

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/require"

	"github.com/trueup-iac/trueup/engine/model"
	"github.com/trueup-iac/trueup/plugins/local"
	"github.com/trueup-iac/trueup/test/memcloud"
)

var (
	rounds = flag.Int("rounds", 6, "how often each project drifts")
	seed   = flag.Uint64("seed", 1, "the seed of the drift")
)

func style(t *testing.T, name string) string {
	data, err := os.ReadFile(filepath.Join("testdata", name+".pkl"))
	require.NoError(t, err)
	return string(data)
}

func savedOnWindows(code string) string {
	return "\uFEFF" + strings.NewReplacer("\n", "\r\n", "  ", "\t").Replace(code)
}

func TestRandomDriftIsAbsorbed(t *testing.T) {
	t.Parallel()
	trials := map[string]func(*testing.T) *trial{"files": driftOnDisk}
	for name, files := range map[string]map[string]string{
		"written out": {"main.pkl": style(t, "written")},
		"on Windows":  {"main.pkl": savedOnWindows(style(t, "written"))},
		"computed":    {"main.pkl": style(t, "computed")},
		"a module":    {"main.pkl": style(t, "stacks"), "tier.pkl": style(t, "tier")},
	} {
		trials[name] = func(t *testing.T) *trial { return driftInMemory(newProject(t, files), *seed+uint64(len(name))) }
	}
	runTrials(t, trials)
}

func driftInMemory(p *project, seed uint64) *trial {
	cloud := memcloud.New()
	tr := newTrial(p, cloud, seed)
	for round := range *rounds {
		for _, record := range tr.someRecords(5) {
			if tr.random.IntN(12) == 0 {
				cloud.Remove(record.NativeID)
				continue
			}
			for range 1 + tr.random.IntN(3) {
				name := pick(tr, "Note", "Count", "SecurityGroups", "ProcessingSteps", "Tags", "Rules", "Labels", "Storage", "Policy")
				cloud.Edit(record.NativeID, model.PathTo(name), tr.disturb(name, cloud.Get(record.NativeID)[name]))
			}
		}
		if round%2 == 0 {
			tr.patch(fstest.MapFS{"patch.pkl": {Data: []byte(expand(fmt.Sprintf(
				`forma { SETTING; new mem.Thing { label = "patch-%d"; password = formae.secret("S"); %s } }`, round, twoTags)))}})
		}
		tr.absorbAll()
	}
	return tr
}

// disturb returns a property of a Thing after an edit by hand.
func (tr *trial) disturb(name string, value model.Value) model.Value {
	text, number := model.String(tr.text()), model.Int(tr.random.Int64N(2000)-10)
	object, _ := value.(model.Object)
	list, _ := value.(model.List)
	switch key := pick(tr, "team", "env", "app.io/name", "default"); {
	case tr.random.IntN(8) == 0:
		return nil
	case name == "Note":
		return text
	case name == "Count":
		return number
	case name == "Storage":
		return object.With("Size", pick[model.Value](tr, number, number, nil))
	case name == "Labels":
		return object.With(key, pick[model.Value](tr, text, text, nil))
	case name == "Tags":
		return model.PathTo(name).Then(model.Step{Key: model.Object{"Key": model.String(key)}}).
			Set(model.Object{name: list}, pick[model.Value](tr, model.Object{"Key": model.String(key), "Value": text}, nil))[name]
	case name == "Rules":
		return tr.disturbList(list, model.Object{"Port": number, "Hops": model.List{text}}, "Note")
	case name == "Policy":
		statements, _ := object["Statement"].(model.List)
		return object.With("Statement", tr.disturbList(statements, model.Object{"Action": model.List{text, model.String(key)}}, "Sid"))
	}
	return tr.disturbList(list, text, "")
}

// disturbList adds an element, removes one, or changes one: in the field, if it has any.
func (tr *trial) disturbList(list model.List, fresh model.Value, field string) model.List {
	list, at := slices.Clone(list), tr.random.IntN(len(list)+1)
	switch choice := tr.random.IntN(3); {
	case at == len(list) || choice == 0:
		return slices.Insert(list, at, fresh)
	case choice == 1:
		return slices.Delete(list, at, at+1)
	case field != "":
		fresh = list[at].(model.Object).With(field, model.String(tr.text()))
	}
	list[at] = fresh
	return list
}

func driftOnDisk(t *testing.T) *trial {
	root := t.TempDir()
	tr := newTrial(newProject(t, map[string]string{"main.pkl": style(t, "files")}), local.New(root), *seed)
	for range *rounds {
		for _, record := range tr.someRecords(4) {
			name := filepath.Join(root, record.NativeID)
			content, err := os.ReadFile(name)
			switch choice := tr.random.IntN(12); {
			case err != nil:
				require.DirExists(t, name)
			case choice == 0:
				require.NoError(t, os.Remove(name))
			case choice < 3:
				require.NoError(t, os.Chmod(name, pick[os.FileMode](tr, 0o600, 0o640, 0o755)))
			case strings.HasSuffix(name, ".env"):
				require.NoError(t, os.WriteFile(name, fmt.Appendf(nil, "PORT=%d\n%s=x\n", choice, pick(tr, "HOST", "DEBUG")), 0o600))
			default:
				lines := strings.Split(string(content), "\n")
				at := tr.random.IntN(len(lines))
				lines = slices.Replace(lines, at, at+tr.random.IntN(2), tr.text())
				require.NoError(t, os.WriteFile(name, []byte(strings.Join(lines, "\n")), 0o600))
			}
		}
		tr.absorbAll()
	}
	return tr
}
