package kills

import (
	"fmt"
	"io/fs"
	"os"
	"strconv"
	"strings"

	"github.com/stretchr/testify/require"

	"github.com/trueup-iac/trueup/engine/model"
)

// estate is code in generations, of which each has every kind of change from the one before. A label starts with the
// kind: kept, new, swapped (deleted first) or overlapped (created first).
type estate interface {
	code(generation int) files
	// wanted describes each resource of a generation, by name.
	wanted(generation int) map[string]string
	// live is what really exists, by no word of trueup's.
	live(w *world) []thing
}

type thing struct{ id, name, description string }

// damage is the difference between what exists and what should.
type damage struct{ orphans, duplicates, wrong []string }

func (w *world) damage(of estate, generation int) (found damage) {
	recorded, seen := map[string]bool{}, map[string]bool{}
	for _, record := range w.recorded().Records {
		recorded[record.NativeID] = true
	}
	wanted := of.wanted(generation)
	for _, it := range of.live(w) {
		if !recorded[it.id] {
			found.orphans = append(found.orphans, it.name+" "+it.id)
		}
		if seen[it.name] {
			found.duplicates = append(found.duplicates, it.name+" "+it.id)
		} else if want, isWanted := wanted[it.name]; !isWanted || want != it.description {
			found.wrong = append(found.wrong, fmt.Sprintf("%s is %q, not %q", it.name, it.description, want))
		}
		seen[it.name] = true
	}
	for name := range wanted {
		if !seen[name] {
			found.wrong = append(found.wrong, name+" is missing")
		}
	}
	return found
}

// workOf says what kind of change an intent is part of.
func workOf(intent *model.Intent) string {
	switch label := intent.Record.Address.Label; {
	case strings.HasPrefix(label, "swapped"):
		return "replacement, delete first"
	case strings.HasPrefix(label, "overlapped"):
		return "replacement, create first"
	}
	return string(intent.Action)
}

// node is a resource of nodeType. Its owner and peer are names of nodes before it, and only the owner is create-only.
type node struct {
	name, shape, value, owner, peer string
	createFirst                     bool
}

func (n node) description() string { return fmt.Sprint([]string{n.shape, n.value, n.owner, n.peer}) }

// nodes is an estate in the cloud.
type nodes func(generation string) []node

func everyChange(generation string) []node {
	return []node{
		{name: "kept", value: generation},
		{name: "new-" + generation},
		{name: "new-child-" + generation, owner: "new-" + generation},
		{name: "new-grandchild-" + generation, owner: "new-child-" + generation},
		{name: "swapped", shape: generation},
		{name: "swapped-child", owner: "swapped"},
		{name: "overlapped", shape: generation, createFirst: true},
		{name: "kept-user", peer: "overlapped", value: generation},
	}
}

func (e nodes) code(generation int) files {
	var members strings.Builder
	for _, n := range e(strconv.Itoa(generation)) {
		fmt.Fprintf(&members, "  local `%s` = new node.Node { label = %[1]q; name = %[1]q; createBeforeDestroy = %t", n.name, n.createFirst)
		for _, p := range [][3]string{
			{"shape", "%q", n.shape}, {"value", "%q", n.value}, {"owner", "`%s`.res.nodeId", n.owner}, {"peer", "`%s`.res.nodeId", n.peer},
		} {
			if p[2] != "" {
				fmt.Fprintf(&members, "; %s = "+p[1], p[0], p[2])
			}
		}
		fmt.Fprintf(&members, " }\n  `%s`\n", n.name)
	}
	return inCloud(members.String())
}

func inCloud(members string) files {
	return forma("import \"@aws/aws.pkl\"\nimport \"@aws/drill/node.pkl\"", `new aws.Config { region = "us-east-1" }`, members)
}

func (e nodes) wanted(generation int) map[string]string {
	wanted := map[string]string{}
	for _, n := range e(strconv.Itoa(generation)) {
		wanted[n.name] = n.description()
	}
	return wanted
}

func (nodes) live(w *world) (things []thing) {
	text := func(id, property string) string {
		value, _ := w.cloud.Get(nodeType, id)[property].(string)
		return value
	}
	for _, id := range w.cloud.IDs(nodeType) {
		n := node{shape: text(id, "Shape"), value: text(id, "Value"), owner: text(text(id, "Owner"), "Name"), peer: text(text(id, "Peer"), "Name")}
		things = append(things, thing{id, text(id, "Name"), n.description()})
	}
	return things
}

// disk is an estate of the local plugin.
type disk struct{}

const isFolder = "a folder"

func (disk) code(generation int) files {
	return forma(`import "@local/fs.pkl"`, "new fs.Config {}", fmt.Sprintf(`
  new fs.File { label = "kept"; name = "kept"; content = "%d" }
  local fresh = new fs.Directory { label = "new-%[1]d"; name = "new-%[1]d" }
  fresh
  new fs.File { label = "new-child-%[1]d"; name = "child"; directory = fresh.res.path; content = "new" }
  local swapped = new fs.Directory { label = "swapped"; name = "swapped-%[1]d" }
  swapped
  new fs.File { label = "swapped-child"; name = "child"; directory = swapped.res.path; content = "swapped" }
  local overlapped = new fs.File { label = "overlapped"; name = "overlapped-%[1]d"; content = "overlapped"; createBeforeDestroy = true }
  overlapped
  new fs.File { label = "kept-user"; name = "user"; content = overlapped.res.path }
`, generation))
}

func (disk) wanted(generation int) map[string]string {
	g := strconv.Itoa(generation)
	return map[string]string{
		"kept": g, "new-" + g: isFolder, "new-" + g + "/child": "new", "swapped-" + g: isFolder, "swapped-" + g + "/child": "swapped",
		"overlapped-" + g: "overlapped", "user": "overlapped-" + g,
	}
}

func (disk) live(w *world) (things []thing) {
	root := os.DirFS(w.localRoot)
	require.NoError(w.t, fs.WalkDir(root, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || name == "." {
			return err
		}
		content := []byte(isFolder)
		if !entry.IsDir() {
			content, err = fs.ReadFile(root, name)
		}
		things = append(things, thing{name, name, string(content)})
		return err
	}))
	return things
}
