package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/trueup-iac/trueup/engine/forma"
	"github.com/trueup-iac/trueup/engine/model"
	"github.com/trueup-iac/trueup/engine/rules"
)

// project is the folder that Pkl may read, and the files in it that a person named.
type project struct {
	folder string
	// files are relative to folder, with slashes. None means every forma there.
	files []string
}

// locateProject takes the working folder as the project, unless every file lies outside it.
func locateProject(args []string) (project, error) {
	working, err := realFolder(".")
	if err != nil {
		return project{}, err
	}
	var inside, outside []string
	for _, arg := range args {
		file, err := realFile(arg)
		if err != nil {
			return project{}, err
		}
		if _, ok := within(working, file); ok {
			inside = append(inside, file)
		} else {
			outside = append(outside, file)
		}
	}
	switch {
	case len(outside) == 0:
		return projectOf(working, inside), nil
	case len(inside) == 0:
		return projectOf(nearestProject(commonFolder(outside)), outside), nil
	}
	return project{}, fmt.Errorf(
		"%s is in the working folder and %s is not: run trueup from a folder that holds both", inside[0], outside[0])
}

func projectOf(folder string, files []string) project {
	names := make([]string, len(files))
	for i, file := range files {
		names[i], _ = within(folder, file)
	}
	slices.Sort(names)
	return project{folder: folder, files: slices.Compact(names)}
}

func realFolder(name string) (string, error) {
	absolute, err := filepath.Abs(name)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(absolute)
}

// realFile resolves links in the file's folder only. The file itself must not lead out of its project.
func realFile(name string) (string, error) {
	info, err := os.Stat(name)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return "", fmt.Errorf("%s: no such file", name)
	case err != nil:
		return "", err
	case info.IsDir():
		return "", fmt.Errorf("%s is a folder: name the Pkl files in it, or run trueup there with no FILE", name)
	}
	folder, err := realFolder(filepath.Dir(name))
	return filepath.Join(folder, filepath.Base(name)), err
}

func within(folder, file string) (string, bool) {
	relative, err := filepath.Rel(folder, file)
	return filepath.ToSlash(relative), err == nil && filepath.IsLocal(relative)
}

func commonFolder(files []string) string {
	folder := filepath.Dir(files[0])
	for _, file := range files[1:] {
		for folder != filepath.Dir(folder) {
			if _, ok := within(folder, file); ok {
				break
			}
			folder = filepath.Dir(folder)
		}
	}
	return folder
}

// nearestProject returns the closest folder at or above start that has a PklProject, or else start.
func nearestProject(start string) string {
	for folder := start; ; folder = filepath.Dir(folder) {
		if _, err := os.Stat(filepath.Join(folder, "PklProject")); err == nil {
			return folder
		}
		if folder == filepath.Dir(folder) {
			return start
		}
	}
}

func (p project) evaluate(ctx context.Context, evaluator *forma.Evaluator, folder fs.FS) (*model.Forma, error) {
	if len(p.files) > 0 {
		// A shell's *.pkl takes in the rules too.
		files := slices.DeleteFunc(slices.Clone(p.files), rules.IsFile)
		if len(files) == 0 {
			return nil, fmt.Errorf("%s holds the rules and is not a forma: name a forma, or give no FILE", p.files[0])
		}
		return evaluator.Evaluate(ctx, folder, files)
	}
	ruled, err := evaluator.Rules(ctx, folder)
	if err != nil {
		return nil, err
	}
	declared, files, err := evaluator.EvaluateUnder(ctx, folder, ruled)
	if err != nil {
		return nil, err
	}
	if len(files) == 0 {
		missing := model.Problem{
			Message: "no forma was found in " + p.folder,
			Advice:  `A forma is a .pkl file that starts with: amends "@formae/forma.pkl"`,
		}
		if ruled.Files != nil {
			missing.Position, missing.Message = ruled.Source.Find("files"), "`files` selects no forma in "+p.folder
		}
		return nil, model.Problems{missing}
	}
	return declared, ruled.CheckStacks(declared.Stacks)
}
