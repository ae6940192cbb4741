package github

import (
	"context"
	"errors"
	"sync"
)

// Cancelled is the conclusion of a check whose process was stopped. A branch rule does not take it for a pass.
const Cancelled Conclusion = "cancelled"

// begunChecks holds the subjects whose check this client has started and not ended.
type begunChecks struct{ subjects sync.Map }

func (b *begunChecks) add(subject Subject)    { b.subjects.Store(subject, true) }
func (b *begunChecks) remove(subject Subject) { b.subjects.Delete(subject) }

// EndBegunChecks gives a result to each check that this client has started, unless it has one by now.
func (c *Client) EndBegunChecks(ctx context.Context, check Check) error {
	var faults []error
	for subject := range c.begun.subjects.Range {
		faults = append(faults, c.OfferCheck(ctx, subject.(Subject), check))
	}
	return errors.Join(faults...)
}
