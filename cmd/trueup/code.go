package main

import (
	"context"
	"io/fs"
	"maps"
	"os"
	"slices"

	"github.com/trueup-iac/trueup/engine/forma"
	"github.com/trueup-iac/trueup/engine/model"
	"github.com/trueup-iac/trueup/engine/source"
)

// code is an open project. Nothing outside its folder is read or written.
type code struct {
	root   *os.Root
	editor source.Editor
}

func (p project) open(evaluator *forma.Evaluator) (*code, error) {
	root, err := os.OpenRoot(p.folder)
	if err != nil {
		return nil, err
	}
	return &code{root, source.Editor{Evaluate: func(ctx context.Context, files fs.FS) (*model.Forma, error) {
		return p.evaluate(ctx, evaluator, files)
	}}}, nil
}

// codeEdit is what absorbing does to the code. The zero value does nothing.
type codeEdit struct {
	code        *code
	absorptions []model.Absorption
	// files is in order of name.
	files  []fileEdit
	manual []model.Guidance
}

// absorb works out the edit, and writes nothing.
func (c *code) absorb(ctx context.Context, absorptions []model.Absorption) (codeEdit, error) {
	if len(absorptions) == 0 {
		return codeEdit{}, nil
	}
	watched := watch(c.root)
	edits, err := c.editor.Absorb(ctx, watched, absorptions)
	if err != nil {
		return codeEdit{}, err
	}
	edit := codeEdit{code: c, absorptions: absorptions, manual: edits.Manual}
	for _, name := range slices.Sorted(maps.Keys(edits.Files)) {
		before, err := watched.asFirstRead(name)
		if err != nil {
			return codeEdit{}, err
		}
		edit.files = append(edit.files, fileEdit{name, before, edits.Files[name], edits.Screen})
	}
	return edit, nil
}

// declare evaluates the code as it will be after the edit.
func (e codeEdit) declare(ctx context.Context) (*model.Forma, error) {
	edited := map[string][]byte{}
	for _, file := range e.files {
		edited[file.name] = file.after
	}
	return e.code.editor.Declare(ctx, source.Overlay(e.code.root.FS(), edited))
}

// limitedTo returns the edit of some stacks only. One file may hold several stacks, so it is worked out anew.
func (e codeEdit) limitedTo(ctx context.Context, stacks map[string]bool) (codeEdit, error) {
	absorptions := absorptionsIn(e.absorptions, stacks)
	switch len(absorptions) {
	case 0:
		return codeEdit{}, nil
	case len(e.absorptions):
		return e, nil
	}
	if err := e.verify(); err != nil {
		return codeEdit{}, err
	}
	return e.code.absorb(ctx, absorptions)
}

// verify fails if any file has changed since it was read.
func (e codeEdit) verify() error {
	for _, file := range e.files {
		if err := file.verify(e.code.root); err != nil {
			return err
		}
	}
	return nil
}
