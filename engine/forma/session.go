package forma

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"time"

	"github.com/apple/pkl-go/pkl"
	"github.com/go-json-experiment/json"
	"github.com/vmihailenco/msgpack/v5"
)

// settleTime is how long pkl-go gets to work off the last messages of a killed process. It panics if it is closed
// while it handles one or while a call waits, and has no way to tell when it is done.
const settleTime = 10 * time.Second

// session is one pkl process with one evaluator, so every module is evaluated once however many questions are asked.
type session struct {
	process   *process
	manager   pkl.EvaluatorManager
	evaluator pkl.Evaluator
	// abandoned is set once a call into pkl-go was left unanswered. It ends that call and waits for it.
	abandoned func()
}

func openSession(ctx context.Context, options Options, tree *tree) (*session, error) {
	process, err := newProcess(options)
	if err != nil {
		return nil, fmt.Errorf("starting %s: %w", options.Pkl, err)
	}
	s := &session{process: process, manager: pkl.NewEvaluatorManagerWithCommand(process.command)}
	s.evaluator, err = await(ctx, s, func(ctx context.Context) (pkl.Evaluator, error) {
		return s.manager.NewEvaluator(ctx, tree.configure)
	})
	if err != nil {
		s.close()
		return nil, fmt.Errorf("starting %s: %w", options.Pkl, err)
	}
	return s, nil
}

// await makes a call into pkl-go, and gives up when the context or the process ends. pkl-go never sees the context
// end: it would answer with neither a result nor an error, and hang on the late reply.
func await[T any](ctx context.Context, s *session, call func(context.Context) (T, error)) (T, error) {
	var result, nothing T
	if ctx.Err() != nil {
		return nothing, context.Cause(ctx)
	}
	if s.abandoned != nil {
		return nothing, s.process.failure()
	}
	detached, end := context.WithCancel(context.WithoutCancel(ctx))
	done := make(chan error, 1)
	go func() {
		var err error
		result, err = call(detached)
		done <- err
	}()
	var cause error
	select {
	case err := <-done:
		end()
		return result, err
	case <-ctx.Done():
		cause = context.Cause(ctx)
	case <-s.process.ended:
		cause = s.process.failure()
	}
	s.abandoned = func() {
		end()
		<-done
	}
	return nothing, cause
}

// evaluate returns an expression of the driver module in Pkl's binary encoding.
func (s *session) evaluate(ctx context.Context, expression string) ([]byte, error) {
	source := &pkl.ModuleSource{Uri: &url.URL{Scheme: scheme, Path: driverPath, OmitHost: true}}
	result, err := await(ctx, s, func(ctx context.Context) ([]byte, error) {
		return s.evaluator.EvaluateExpressionRaw(ctx, source, expression)
	})
	if err == nil && len(result) == 0 {
		return nil, errors.New("pkl stopped without an answer")
	}
	if len(result) > maxResultSize {
		return nil, errTooLarge
	}
	return result, err
}

// ask returns the value of an expression that is small enough to go through JSON.
func ask[T any](ctx context.Context, s *session, expression string) (T, error) {
	var answer T
	result, err := s.evaluate(ctx, "json("+expression+")")
	if err != nil {
		return answer, err
	}
	var text []byte
	if err := msgpack.Unmarshal(result, &text); err != nil {
		return answer, err
	}
	err = json.Unmarshal(text, &answer)
	return answer, err
}

// close ends the process. Closing the manager reports only on a process that is gone either way.
func (s *session) close() {
	if s.abandoned == nil {
		s.release()
		return
	}
	s.process.kill()
	time.AfterFunc(settleTime, func() {
		s.abandoned()
		s.release()
	})
}

func (s *session) release() {
	_ = s.manager.Close()
	s.process.release()
}
