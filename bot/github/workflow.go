package github

import (
	"context"

	gh "github.com/google/go-github/v62/github"
)

// StartWorkflow dispatches a workflow, named by its file, on a branch. It takes the permission to write actions.
func (c *Client) StartWorkflow(ctx context.Context, file, branch string) error {
	_, err := c.rest.Actions.CreateWorkflowDispatchEventByFileName(ctx, c.owner, c.name, file,
		gh.CreateWorkflowDispatchEventRequest{Ref: branch})
	return during("starting "+file, err)
}
