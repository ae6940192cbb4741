package state

import (
	"reflect"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/trueup-iac/trueup/engine/model"
	"github.com/trueup-iac/trueup/test/formatspec"
)

func TestEveryStoredFieldIsSpecified(t *testing.T) {
	formatspec.Check(t,
		reflect.TypeFor[envelope](), reflect.TypeFor[entry](), reflect.TypeFor[model.Event](), reflect.TypeFor[model.StackState](),
		reflect.TypeFor[marker](), reflect.TypeFor[wrappedKey](), reflect.TypeFor[ownKeeper](), reflect.TypeFor[Restoration](),
		reflect.TypeFor[note[int]](), reflect.TypeFor[backupHeader](), reflect.TypeFor[backupSeal]())
	for _, key := range []string{markerKey, unclaimedKey, dataKeyKey, ownKeeperKey, restoredKey, probeKey, endsPrefix, backupHeaderKey, backupSealKey} {
		assert.Contains(t, formatspec.Text(t), "`"+key)
	}
}
