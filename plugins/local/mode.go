package local

import (
	"fmt"
	"io/fs"
	"regexp"
	"strconv"

	"github.com/trueup-iac/trueup/engine/model"
)

// permissions are the twelve bits that chmod takes, laid out as it lays them out.
type permissions uint32

const allPermissions = 0o7777

// modeSpelling allows no set-id bits, and no file that its owner could not read back.
var modeSpelling = regexp.MustCompile(`^0[4-7][0-7][0-7]$`)

func (p permissions) String() string { return fmt.Sprintf("%04o", uint32(p)) }

func (p permissions) fileMode() fs.FileMode {
	mode := fs.FileMode(p).Perm()
	for bit, flag := range map[permissions]fs.FileMode{0o4000: fs.ModeSetuid, 0o2000: fs.ModeSetgid, 0o1000: fs.ModeSticky} {
		if p&bit != 0 {
			mode |= flag
		}
	}
	return mode
}

// declaredMode accepts the mode that the file already has, whatever it is, since an update repeats undeclared values.
func declaredMode(desired model.Object, fallback, current permissions) (permissions, error) {
	text, presence, err := textOf(desired, "Mode")
	switch {
	case err != nil || presence != known:
		return fallback, err
	case current != 0 && text == current.String():
		return current, nil
	case !modeSpelling.MatchString(text):
		return 0, invalid(`mode %q must be four octal digits from "0400" to "0777", such as "0644"`, text)
	}
	bits, err := strconv.ParseUint(text, 8, 32)
	return permissions(bits), err
}
