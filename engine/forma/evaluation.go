package forma

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/apple/pkl-go/pkl"
	"github.com/vmihailenco/msgpack/v5/msgpcode"

	"github.com/trueup-iac/trueup/engine/model"
)

// evaluation is one use of a pkl process.
type evaluation struct {
	tree    *tree
	session *session
	// current is the file that Pkl is working on, if it is one.
	current string
}

func (e *evaluation) forma(ctx context.Context) (*model.Forma, error) {
	encoded, err := e.evaluateFiles(ctx)
	if err != nil {
		return nil, err
	}
	// Declared types nearly always lead to every class in use, and the walk that finds the others is slow.
	declared, known, complete, err := e.decode(ctx, encoded, "declaredClasses()")
	if err == nil && !complete {
		declared, known, _, err = e.decode(ctx, encoded, "allClasses()")
	}
	if err != nil {
		return nil, e.explain(err)
	}
	schemas, err := buildSchemas(e.tree, known)
	if err != nil {
		return nil, err
	}
	assembly := assemble(e.tree, schemas, declared)
	if err := assembly.problems.Err(); err != nil {
		return nil, err
	}
	if err := resolveReferences(ctx, assembly, &importGraph{tree: e.tree, session: e.session}); err != nil {
		return nil, e.explain(err)
	}
	return assembly.forma, nil
}

// evaluateFiles returns the entries of each file. It asks for one file at a time, so that each reports its own fault.
func (e *evaluation) evaluateFiles(ctx context.Context) ([][]byte, error) {
	encoded := make([][]byte, len(e.tree.files))
	var problems model.Problems
	size := 0
	for i, name := range e.tree.files {
		e.current = name
		result, err := e.session.evaluate(ctx, fmt.Sprintf("entries(%d)", i))
		failure, failed := errors.AsType[*pkl.EvalError](err)
		switch size += len(result); {
		case failed:
			problems = append(problems, e.diagnoseFile(ctx, i, failure))
		case err != nil:
			return nil, err
		case size > maxResultSize:
			return nil, errTooLarge
		case result[0] == msgpcode.Nil:
			problems = append(problems, model.Problem{
				Position: model.Position{File: name},
				Message:  "this file is not a forma",
				Advice:   "Start it with: amends " + templateImport,
			})
		}
		if encoded[i] = result; len(problems) >= maxFailedFiles || e.session.abandoned != nil {
			break
		}
	}
	e.current = ""
	return encoded, problems.Err()
}

// decode asks for class descriptions and reads each file's entries with them. They are complete if no value had
// another class.
func (e *evaluation) decode(ctx context.Context, encoded [][]byte, question string) (
	declared [][]declaration, known classes, complete bool, err error,
) {
	described, err := ask[[]*class](ctx, e.session, question)
	if err != nil {
		return nil, nil, false, err
	}
	known, complete = linkClasses(described), true
	count, values := 0, 0
	for i, data := range encoded {
		decoder := newDecoder(data, known)
		decoder.values = values
		entries, err := decoder.declarations()
		values = decoder.values
		if err != nil {
			return nil, nil, false, fmt.Errorf("reading what %s declares: %w", e.tree.files[i], err)
		}
		if count += len(entries); count > maxEntries {
			return nil, nil, false, errTooLarge
		}
		declared, complete = append(declared, entries), complete && !decoder.metUnknownClass
	}
	return declared, known, complete, nil
}

// explain turns an error of Pkl's into a problem.
func (e *evaluation) explain(err error) error {
	if failure, ok := errors.AsType[*pkl.EvalError](err); ok {
		return model.Problems{diagnose(e.tree, failure)}
	}
	return err
}

// diagnoseFile explains why a file failed. For a property that was never set, and for some stack overflows, Pkl points
// at none of the user's code, so this looks for the entry that fails.
func (e *evaluation) diagnoseFile(ctx context.Context, file int, failure *pkl.EvalError) model.Problem {
	problem := diagnose(e.tree, failure)
	if problem.Position.File != "" && !strings.Contains(problem.Message, "its value is undefined") {
		return problem
	}
	name := e.tree.files[file]
	source := e.tree.find(fileURI(name)).source()
	problem.Position = model.Position{File: name}
	if problem.Message == overflowMessage {
		if problem.Position.Line = blameSelfAssignment(&problem, source); problem.Position.Line > 0 {
			return problem
		}
	}
	count, err := ask[int](ctx, e.session, fmt.Sprintf("entries(%d).length", file))
	if err != nil {
		return problem
	}
	from, until := 0, count
	for until-from > 1 {
		middle := (from + until) / 2
		if _, err := e.session.evaluate(ctx, fmt.Sprintf("someEntries(%d, %d, %d)", file, from, middle)); err != nil {
			until = middle
		} else {
			from = middle
		}
	}
	entry := fmt.Sprintf("entries(%d)[%d]", file, from)
	// Either may be just what is missing, and then the number has to do.
	className, _ := ask[string](ctx, e.session, entry+".getClass().simpleName")
	label, _ := ask[string](ctx, e.session, entry+".label")
	if label == "" {
		problem.Message = fmt.Sprintf("entry %d of the forma: %s", from+1, problem.Message)
		return problem
	}
	problem.Position.Line = scanLabels(source).take(className, label)
	problem.Message = fmt.Sprintf("%s %q: %s", className, label, problem.Message)
	return problem
}
