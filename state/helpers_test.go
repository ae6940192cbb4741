package state

import (
	"context"
	"crypto/rand"
	"encoding/base64"
	"fmt"
	"path/filepath"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/trueup-iac/trueup/engine/model"
)

var (
	started   = model.Run{Mode: model.Reconcile, Origin: model.Origin{Commit: "c1", Actor: "ci", PullRequests: []int{7}}}
	succeeded = model.Run{Mode: model.Reconcile, Origin: started.Origin, Result: model.Succeeded}
)

func memURL() string { return "mem://" + rand.Text() }

func fileURL(t testing.TB) string { return filepath.Join(t.TempDir(), ".trueup", "state") }

func newKeeperURL() string {
	key := randomKey()
	return "base64key://" + base64.StdEncoding.EncodeToString(key[:])
}

func open(t testing.TB, url string, options Options) *Store {
	t.Helper()
	s, err := Open(t.Context(), url, options)
	require.NoError(t, err)
	t.Cleanup(func() { _ = s.Close() })
	return s
}

func load(t testing.TB, s *Store, stack string) *model.StackState {
	t.Helper()
	contents, err := s.Load(t.Context())
	require.NoError(t, err)
	if found := contents.Stacks[stack]; found != nil {
		return found
	}
	return model.NewStackState(stack)
}

func begin(t testing.TB, s *Store, stack string) *Writer {
	t.Helper()
	w, err := s.Begin(t.Context(), load(t, s, stack), started)
	require.NoError(t, err)
	return w
}

// apply records a whole run, with an entry for each event.
func apply(t testing.TB, s *Store, stack string, events ...model.Event) {
	t.Helper()
	w := begin(t, s, stack)
	for _, event := range events {
		require.NoError(t, w.Append(event))
	}
	require.NoError(t, w.End(succeeded))
}

func address(stack string, n int) model.Address {
	return model.Address{Stack: stack, Type: "AWS::EC2::Subnet", Label: fmt.Sprint("web-", n)}
}

func put(stack string, n int) model.Event {
	vpc := model.Reference{Address: model.Address{Stack: stack, Type: "AWS::EC2::VPC", Label: "main"}, Property: "VpcId"}
	id, cidr := fmt.Sprintf("subnet-%017d", n), model.String(fmt.Sprintf("10.%d.%d.0/24", n/256, n%256))
	tags := model.List{model.Object{"Key": model.String("team"), "Value": model.String("web\nsite")}}
	return model.Event{Put: &model.Record{
		Address: address(stack, n), NativeID: id, Target: "prod", Revision: 1, Uses: []model.Address{vpc.Address},
		Declared: model.Object{"VpcId": vpc, "CidrBlock": cidr, "Tags": tags},
		Bindings: []model.Binding{{Of: vpc, Value: model.String("vpc-1")}},
		Observed: model.Object{"VpcId": model.String("vpc-1"), "CidrBlock": cidr, "Tags": tags, "SubnetId": model.String(id)},
	}}
}

func puts(stack string, count int) (events []model.Event) {
	for n := range count {
		events = append(events, put(stack, n))
	}
	return events
}

func intend(n int) model.Event {
	return model.Event{Intend: &model.Intent{Action: model.Create, Token: "token", Record: put("net", n).Put}}
}

func allKeys(t testing.TB, s *Store) (keys []string) {
	t.Helper()
	require.NoError(t, s.walk(t.Context(), "", func(key string) bool { keys = append(keys, key); return true }))
	return keys
}

// faulty passes calls on to real objects, through hooks that a test may set at any time.
type faulty struct {
	objects
	onCreate atomic.Pointer[createHook]
	onRead   atomic.Pointer[func(key string) error]
}

type createHook func(key string, create func() error) error

func inject(s *Store) *faulty {
	f := &faulty{objects: s.objects}
	s.objects = f
	return f
}

func (f *faulty) creates(hook createHook) { f.onCreate.Store(&hook) }

func (f *faulty) reads(hook func(key string) error) { f.onRead.Store(&hook) }

func (f *faulty) create(ctx context.Context, key string, data []byte) error {
	create := func() error { return f.objects.create(ctx, key, data) }
	if hook := f.onCreate.Load(); hook != nil {
		return (*hook)(key, create)
	}
	return create()
}

func (f *faulty) read(ctx context.Context, key string) ([]byte, error) {
	if hook := f.onRead.Load(); hook != nil {
		if err := (*hook)(key); err != nil {
			return nil, err
		}
	}
	return f.objects.read(ctx, key)
}
