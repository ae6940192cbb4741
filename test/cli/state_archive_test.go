package cli

import (
	"archive/tar"
	"compress/gzip"
	"errors"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

type backupMember struct {
	tar.Header
	content string
}

func unpackBackup(t *testing.T, backup string) (members []backupMember) {
	unzipped, err := gzip.NewReader(strings.NewReader(backup))
	require.NoError(t, err)
	for archive := tar.NewReader(unzipped); ; {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return members
		}
		require.NoError(t, err)
		content, err := io.ReadAll(archive)
		require.NoError(t, err)
		members = append(members, backupMember{*header, string(content)})
	}
}

// packBackup goes on after errors, so that a header can claim more than its member holds.
func packBackup(members ...[]backupMember) string {
	var backup strings.Builder
	zipped := gzip.NewWriter(&backup)
	archive := tar.NewWriter(zipped)
	for _, member := range slices.Concat(members...) {
		_ = archive.WriteHeader(&member.Header)
		_, _ = io.WriteString(archive, member.content)
	}
	_, _ = archive.Close(), zipped.Close()
	return backup.String()
}

func TestImportWritesNothingOfABadBackup(t *testing.T) {
	p := newProject(t)
	p.declare(file("a", "1"))
	p.apply()
	good := p.MustRun("state", "export").Stdout
	all := unpackBackup(t, good)
	last := len(all) - 1
	with := func(header tar.Header, content string) string {
		return packBackup(all[:1], []backupMember{{header, content}}, all[1:])
	}
	named := func(name string) string { return with(tar.Header{Name: name, Size: all[1].Size}, all[1].content) }
	edited := all[2]
	edited.content = strings.Replace(edited.content, "a.txt", "b.txt", 1)

	for _, bad := range []struct{ backup, cause string }{
		{"", "not a backup"},
		{`{"version": 4, "resources": []}`, "not a backup"},
		{good[:len(good)/2], "cut short"},
		{good[:len(good)-4], "cut short"},
		{good + "trailing bytes", "cannot be used"},
		{packBackup(all[:last]), "cut short"},
		{packBackup(all[1:]), "out of place"},
		{packBackup(all[:last-1], all[last:]), "sealed with"},
		{packBackup(all[:1], all[2:]), "follows entry 0"},
		{packBackup(all[:2], all[1:]), "follows entry 1"},
		{packBackup(all, all[1:2]), "follows its seal"},
		{packBackup(all[:2], []backupMember{edited}, all[3:]), "corrupt"},
		{named("../outside.json"), "does not belong"},
		{named(p.Path("outside.json")), "does not belong"},
		{named("notes/../../outside.json"), "does not belong"},
		{named("stacks/../../outside.entry"), "misplaced"},
		{named("meta/keeper.json"), "does not belong"},
		{with(tar.Header{Name: "notes/link.json", Typeflag: tar.TypeSymlink, Linkname: "../../main.pkl"}, ""), "not a plain file"},
		{with(tar.Header{Name: "notes/huge.json", Size: 1 << 40}, "{}"), "over the limit"},
	} {
		p.Write("bad.tgz", bad.backup)
		before := p.tree()
		require.ErrorContains(t, p.json("state", "import", "bad.tgz", "--state", "new").Errors, bad.cause)
		require.Equal(t, before, p.tree())
	}

	p.Write("good.tgz", packBackup(all))
	p.Write("good.tgz.key", "awskms://alias/chosen-by-the-sender\n")
	require.ErrorContains(t, p.json("state", "import", "good.tgz", "--state", "new").Errors, "base64key")
	p.Write("good.tgz.key", "\uFEFF"+keeperOf("B")+"\r\n")
	p.MustRun("state", "import", "good.tgz", "--state", "new")
	p.requireSettled("--state", "new")
}
